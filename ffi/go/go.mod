module chunkfold

go 1.24
