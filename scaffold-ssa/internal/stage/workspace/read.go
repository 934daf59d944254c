package workspace

import (
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// Document is a file's content, or the error from reading it.
type Document struct {
	Path string
	Data []byte
	Err  error
}

// ReadDocuments reads root if it is a file, or else the files below it that have one of the extensions. root may be
// outside any workspace, since the user can name files outside the project.
func ReadDocuments(root string, extensions ...string) []Document {
	if info, err := os.Stat(root); err == nil && info.IsDir() {
		root += string(filepath.Separator) // so that the walk follows a link to a folder
	}
	var documents []Document
	_ = filepath.WalkDir(root, func(name string, entry fs.DirEntry, err error) error {
		document := Document{Path: name, Err: err}
		isWanted := name == root || slices.Contains(extensions, strings.ToLower(filepath.Ext(name)))
		switch {
		case err != nil:
		case entry.IsDir() || !isWanted:
			return nil
		case name != root && isSpecial(name):
			return nil // reading a pipe would never end
		default:
			document.Data, document.Err = os.ReadFile(document.Path)
		}
		documents = append(documents, document)
		return nil //nolint:nilerr // the error is in the document
	})
	return documents
}

func isSpecial(name string) bool {
	info, err := os.Stat(name)
	return err == nil && !info.Mode().IsRegular()
}
