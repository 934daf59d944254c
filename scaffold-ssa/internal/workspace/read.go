package workspace

import (
	"io/fs"
	"os"
	"path/filepath"
	"slices"
)

// Document is a file that was to be read.
type Document struct {
	Path string
	Data []byte
	// Err says why it could not be.
	Err error
}

// ReadDocuments reads one file, or the files below a folder that have one of these
// extensions. root may be anywhere, since the user can name files outside the project.
// After an error it returns those that it had got to.
func ReadDocuments(root string, extensions ...string) ([]Document, error) {
	var documents []Document
	err := filepath.WalkDir(root, func(name string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		if name == root || slices.Contains(extensions, filepath.Ext(name)) {
			data, err := os.ReadFile(name)
			documents = append(documents, Document{Path: name, Data: data, Err: err})
		}
		return nil
	})
	return documents, err
}
