package observer

import (
	"bytes"
	"encoding/binary"

	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/rehearse/manager/observer/wire"
)

// stream cuts what a watch reads into events. Only a whole event counts: the server sends a large one in pieces,
// of which the first has the resourceVersion, and the cache learns nothing before the last.
type stream struct {
	isProtobuf bool
	// events have come since the last drain, and size counts the bytes that were read in that time.
	events [][]byte
	size   int
	// rest is the start of the next event.
	rest []byte
}

func (s *stream) add(data []byte) {
	s.size += len(data)
	s.rest = append(s.rest, data...)
	for end := s.endOfEvent(); end > 0 && end <= len(s.rest); end = s.endOfEvent() {
		s.events, s.rest = append(s.events, s.rest[:end]), s.rest[end:]
	}
}

// endOfEvent is 0 if that is not known yet. In JSON an event is a line, and in protobuf it follows its length.
func (s *stream) endOfEvent() int {
	const prefix = 4
	switch {
	case !s.isProtobuf:
		return bytes.IndexByte(s.rest, '\n') + 1
	case len(s.rest) < prefix:
		return 0
	}
	return prefix + int(binary.BigEndian.Uint32(s.rest))
}

func (s *stream) hasBrought(want wire.Event) bool {
	events := s.events
	if want.After != "" {
		events = events[s.index(events, want.After)+1:]
	}
	return s.index(events, want.Text) >= 0
}

// index finds the first event with a text as a whole value, since a resourceVersion may be part of a date or a port.
func (s *stream) index(events [][]byte, text string) int {
	value := []byte(`"` + text + `"`)
	if s.isProtobuf {
		value = append([]byte{byte(len(text))}, text...)
	}
	for i, event := range events {
		if bytes.Contains(event, value) {
			return i
		}
	}
	return -1
}
