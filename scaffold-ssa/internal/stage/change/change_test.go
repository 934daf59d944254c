package change

import "testing"

func TestSplice(t *testing.T) {
	edits := []Edit{{Start: 3, End: 3, Text: "b\n"}, {Start: 0, End: 1, Text: "A"}, {Start: 3, End: 3, Text: "c\n"}}
	got, err := Splice([]byte("a\r\nz"), edits)
	if err != nil || string(got) != "A\r\nb\r\nc\r\nz" {
		t.Errorf("want the insertions in their order, with the file's line ends: %q, %v", got, err)
	}
	if _, err := Splice([]byte("abc"), []Edit{{Start: 0, End: 2}, {Start: 1, End: 3}}); err == nil {
		t.Error("edits that overlap give no error")
	}
}

func TestLinesFollowAChange(t *testing.T) {
	f := File{
		Path: "a.go",
		Old:  []byte("top\nvar GroupVersion = 1\nbottom\n"),
		New:  []byte("top\n// A comment.\nvar SchemeGroupVersion = 1\n\nvar Alias = 2\nbottom\n"),
	}
	changes := Set{f}
	for old, current := range map[int]int{1: 1, 2: 3, 3: 6} {
		forwards := changes.LineAfter(f.Path, old)
		backwards := changes.Reversed().LineAfter(f.Path, current)
		if forwards != current || backwards != old {
			t.Errorf("line %d is now %d: got %d, and back %d", old, current, forwards, backwards)
		}
	}
	added, removed := f.CountLines()
	if added != 4 || removed != 1 || f.FirstLine() != 2 || changes.LineAfter("other.go", 3) != 3 {
		t.Errorf("got +%d -%d from line %d", added, removed, f.FirstLine())
	}
}
