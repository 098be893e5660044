package chunkfold

// A packaged module leaves this file out, and links the archive that comes with it.

// #cgo pkg-config: chunkfold
import "C"
