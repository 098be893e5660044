package chunkfold

// #include "binding.h"
import "C"

import "unsafe"

// Save gives the whole reply as chunk JSON, from which [Load] makes a stream with the same blocks,
// usage, replay state, outcome and turn.
func (s *Stream) Save() []byte {
	h := s.lock()
	defer h.unlock()
	memory := make(words, C.CHUNKFOLD_SAVER_SIZE/8)
	h.Pin(memory.first())
	var saver *C.chunkfold_saver
	config := C.chunkfold_config{size: C.sizeof_chunkfold_config}
	C.chunkfold_saver_init(memory.first(), memory.size(), C.CHUNKFOLD_VERSION, &config, &saver)
	saved, result := drained(func(buffer *C.char, capacity C.size_t, length *C.size_t, done *C.uint8_t) status {
		return C.chunkfold_saver_write(saver, h.stream(), buffer, capacity, length, done)
	})
	if result != statusOK {
		panic(errorOf(result)) // The library does not match its header.
	}
	return saved
}

// Load makes an ended stream of what [Stream.Save] gave, of other chunk JSON, or of a [Message]'s
// JSON. The config's format is ignored, and only a bad config is an error: anything else, a limit
// included, shows in the outcome. A message has no finish, so it gets [FinishStored], and hands out
// no calls.
func Load(stored []byte, config Config) (*Stream, error) {
	config.Format = FormatChunks
	s, err := NewStream(config)
	if err != nil {
		return nil, err
	}
	h := s.lock()
	defer h.unlock()
	h.ended = true
	input := readable(stored)
	h.growing(func() status {
		return C.chunkfold_stream_load(h.stream(), unsafe.Pointer(&input[0]), C.size_t(len(stored)))
	})
	return s, nil
}

// drained gives all that a resumable writer writes.
func drained(write func(buffer *C.char, capacity C.size_t, length *C.size_t, done *C.uint8_t) status) (all []byte, result status) {
	buffer := make([]byte, 4096)
	var length C.size_t
	for done := C.uint8_t(0); done == 0; all = append(all, buffer[:length]...) {
		if result = write((*C.char)(unsafe.Pointer(&buffer[0])), C.size_t(len(buffer)), &length, &done); result != statusOK {
			return nil, result
		}
	}
	return all, statusOK
}
