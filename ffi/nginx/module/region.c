// Address space for handles. A handle is as large as its limits, and touches only what it needs.

#include "module.h"

// Mapping and faulting cost more than a short reply does, so a worker keeps a few regions that
// only a short one has touched.
#define MOST_SPARES 32
#define SHORT_BODY (128 << 10)

#ifndef MAP_NORESERVE
#define MAP_NORESERVE 0
#endif

static ngx_chunkfold_region_t spares[MOST_SPARES];
static size_t spare_count;

chunkfold_config ngx_chunkfold_limits(const ngx_chunkfold_t *state) {
  return (chunkfold_config){
      .size = sizeof(chunkfold_config),
      .format = state->from,
      .max_bytes = state->conf->max_bytes,
      .max_blocks = 4096,
      .max_scratch = state->conf->max_bytes,
  };
}

static ngx_int_t map(ngx_chunkfold_region_t *region, size_t size, ngx_log_t *log) {
  for (size_t at = spare_count; at-- > 0;) {
    if (spares[at].size == size) {
      *region = spares[at];
      spares[at] = spares[--spare_count];
      return NGX_OK;
    }
  }

  int flags = MAP_PRIVATE | MAP_ANON | MAP_NORESERVE;
  void *start = mmap(NULL, size, PROT_READ | PROT_WRITE, flags, -1, 0);
  if (start == MAP_FAILED) {
    ngx_log_error(NGX_LOG_ALERT, log, ngx_errno, "chunkfold: mmap(%uz) failed", size);
    return NGX_ERROR;
  }
#ifdef MADV_NOHUGEPAGE
  // One touch would cost 2 MiB. A kernel that refuses this has no huge pages.
  (void)madvise(start, size, MADV_NOHUGEPAGE);
#endif
  *region = (ngx_chunkfold_region_t){start, size};
  return NGX_OK;
}

ngx_int_t ngx_chunkfold_reserve(ngx_chunkfold_t *state, ngx_chunkfold_sizer_t sizer, size_t *size) {
  chunkfold_config limits = ngx_chunkfold_limits(state);
  if (ngx_chunkfold_check(state, sizer(&limits, size)) != NGX_OK) return NGX_ERROR;
  return map(&state->region, *size, state->request->connection->log);
}

void ngx_chunkfold_release(ngx_chunkfold_t *state) {
  ngx_chunkfold_region_t *region = &state->region;
  if (!region->start) return;
  if (state->body_len <= SHORT_BODY && spare_count < MOST_SPARES) {
    spares[spare_count++] = *region;
  } else if (munmap(region->start, region->size) != 0) {
    ngx_log_error(NGX_LOG_ALERT, ngx_cycle->log, ngx_errno, "chunkfold: munmap() failed");
  }
  region->start = NULL;
}
