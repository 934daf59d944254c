package observer

import (
	"bytes"
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/client-go/kubernetes/scheme"

	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/dev/fixture"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/rehearse/manager/observer/wire"
)

// encodeEvent writes an event with the serializers that the server uses.
func encodeEvent(t *testing.T, mediaType, version string) []byte {
	info, _ := runtime.SerializerInfoForMediaType(scheme.Codecs.SupportedMediaTypes(), mediaType)
	object, err := runtime.Encode(info.Serializer, &corev1.ConfigMap{
		ObjectMeta: metav1.ObjectMeta{UID: "an-id", ResourceVersion: version},
		Data:       map[string]string{"listen": "port 5672\n" + strings.Repeat("#", 5000)},
	})
	fixture.Must(t, err)
	event := &metav1.WatchEvent{Type: "MODIFIED", Object: runtime.RawExtension{Raw: object}}
	var framed bytes.Buffer
	fixture.Must(t, info.StreamSerializer.Encode(event, info.StreamSerializer.NewFrameWriter(&framed)))
	return framed.Bytes()
}

func TestOnlyTheWholeEventOfAWriteCounts(t *testing.T) {
	for _, mediaType := range []string{runtime.ContentTypeJSON, runtime.ContentTypeProtobuf} {
		s := stream{isProtobuf: mediaType == runtime.ContentTypeProtobuf}
		update, deletion := wire.Event{Text: "4711"}, wire.Event{Text: "an-id", After: "4711"}
		for _, piece := range encodeEvent(t, mediaType, "4711") {
			if s.hasBrought(update) {
				t.Fatalf("%s: the first %d bytes are taken for the event", mediaType, s.size)
			}
			s.add([]byte{piece})
		}
		if !s.hasBrought(update) || s.hasBrought(deletion) || s.hasBrought(wire.Event{Text: "5672"}) {
			t.Errorf("%s: the update is missed, or is taken for another event", mediaType)
		}
		s.add(append(encodeEvent(t, mediaType, "4712"), encodeEvent(t, mediaType, "4713")...))
		if !s.hasBrought(deletion) || !s.hasBrought(wire.Event{Text: "4713"}) {
			t.Errorf("%s: of two events in one read, one is missed", mediaType)
		}
	}
}
