#include <chunkfold.h>

/* Handles live on Go's heap, where a pointer to an incomplete type may not point. */
struct chunkfold_stream { uint64_t first_word; };
struct chunkfold_decoder { uint64_t first_word; };
struct chunkfold_checker { uint64_t first_word; };
struct chunkfold_translator { uint64_t first_word; };
struct chunkfold_relay { uint64_t first_word; };
struct chunkfold_tools { uint64_t first_word; };
struct chunkfold_saver { uint64_t first_word; };
struct chunkfold_turn { uint64_t first_word; };
