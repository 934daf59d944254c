package gotool

import (
	"strings"
	"sync"
)

// Tail keeps the end of what is written to it, such as the log of a program that runs for long.
type Tail struct {
	mutex sync.Mutex
	data  []byte
	isCut bool
}

func (t *Tail) Write(data []byte) (int, error) {
	const kept = 256 << 10
	t.mutex.Lock()
	defer t.mutex.Unlock()
	t.data = append(t.data, data...)
	if len(t.data) > 2*kept {
		t.data = append(t.data[:0], t.data[len(t.data)-kept:]...)
		t.isCut = true
	}
	return len(data), nil
}

func (t *Tail) String() string {
	t.mutex.Lock()
	defer t.mutex.Unlock()
	text := string(t.data)
	if t.isCut {
		_, text, _ = strings.Cut(text, "\n")
	}
	return text
}
