//go:build !cgo

package chunkfold

// Go has no #error, so the compiler is made to quote the reason.
var _ int = "chunkfold needs cgo: install a C compiler, and set CGO_ENABLED=1"
