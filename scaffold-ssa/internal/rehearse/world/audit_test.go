package world

import (
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"testing"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	auditv1 "k8s.io/apiserver/pkg/apis/audit/v1"

	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/dev/fixture"
)

func event(level, verb, query string, code int, rest string) string {
	const form = `{"level":%q,"verb":%q,"requestURI":"/x?%s","userAgent":"operator/v1 (linux)",` +
		`"user":{"username":"u"},` +
		`"objectRef":{"resource":"configmaps","name":"a"},"responseStatus":{"code":%d%s}` + "\n"
	return fmt.Sprintf(form, level, verb, query, code, rest)
}

func TestReadingTheAuditLog(t *testing.T) {
	name := filepath.Join(t.TempDir(), "audit.log")
	log, err := openAuditLog(name)
	fixture.Must(t, err)
	server, err := os.OpenFile(name, os.O_WRONLY|os.O_APPEND, 0)
	fixture.Must(t, err)
	t.Cleanup(func() { _, _ = log.file.Close(), server.Close() })
	write := func(text string) []auditEntry {
		_, err := server.WriteString(text)
		fixture.Must(t, err)
		end, err := log.end()
		fixture.Must(t, err)
		entries, err := log.read(end)
		fixture.Must(t, err)
		return entries
	}

	const whole = "RequestResponse"
	apply := event(whole, "patch", "fieldManager=own", 200, `},"requestObject":{"kind":"ConfigMap"}`)
	got := write(event("Metadata", "get", "", 200, "}") +
		event(whole, "update", "dryRun=All", 200, "}") +
		event(whole, "patch", "", 200, `},"requestObject":[{"path":"/metadata/managedFields"}]`) +
		event(whole, "patch", "fieldManager=own", 403,
			`,"message":"configmaps \"a\" is forbidden: User \"u\" cannot create resource"}`) +
		event(whole, "update", "", 403, `,"message":"admission webhook denied it: you cannot create resource"}`) +
		apply[:20])
	if len(got) != 4 || !got[0].IsDryRun || got[0].isWrite {
		t.Fatalf("want a dry run and the writes that are whole, got %+v", got)
	}
	switch got = got[1:]; {
	case !got[0].IsHandOver || got[0].IsApply || got[0].Manager != "operator":
		t.Errorf("want a hand-over under the program's name, got %+v", got[0])
	case !got[1].Forbidden || got[1].Verb != "create" || got[2].Forbidden:
		t.Errorf("want RBAC to have refused a create, and nothing else: %+v", got[1:])
	}
	if got := write(apply[20:]); len(got) != 1 || !got[0].IsApply || got[0].Manager != "own" {
		t.Errorf("want the apply once its line is whole, got %+v", got)
	}

	const replacesMetadata = `},"requestObject":{"metadata":{"managedFields":null}}`
	if got := write(event(whole, "patch", "", 200, replacesMetadata)); len(got) != 1 || got[0].IsHandOver {
		t.Errorf("want a plain patch, got %+v", got)
	}

	fixture.Must(t, log.empty())
	if got := write(apply); len(got) != 1 || len(fixture.Read(t, filepath.Dir(name), "audit.log")) != len(apply) {
		t.Errorf("want the log to start again, got %+v", got)
	}
}

// A refused request has no answer from which the values to hide could be learned.
func TestSentIn(t *testing.T) {
	const secret = `{"data":{"key":"dmFsdWU="}}`
	for _, body := range []string{secret, `[{"op":"replace","path":"","value":` + secret + `}]`} {
		if got := fmt.Sprint(sentIn([]byte(body))); got != "map[data:map[key:dmFsdWU=]]" {
			t.Errorf("got %s for %s", got, body)
		}
	}
}

func TestOnlyTheAuthorizersRefusalIsRBAC(t *testing.T) {
	const lacks = `configmaps "a" is forbidden: User "u" cannot patch resource "configmaps" in API group ""`
	for message, want := range map[string]bool{
		lacks: true,
		`pods is forbidden: User "u" cannot list resource "pods" in API group ""`:                             true,
		`roles "a" is forbidden: user "u" (groups=["g"]) is attempting to grant RBAC permissions not held`:    true,
		`admission webhook "w" denied the request: the size cannot shrink`:                                    false,
		`admission webhook "w" denied the request: ` + lacks:                                                  false,
		`configmaps "a" is forbidden: ValidatingAdmissionPolicy 'p' denied: you cannot have RBAC permissions`: false,
		`configmaps "a" is forbidden: User "the webhook's own" cannot get resource "secrets"`:                 false,
	} {
		refused := &auditv1.Event{Verb: "patch", ObjectRef: &auditv1.ObjectReference{}}
		refused.User.Username = "u"
		refused.ResponseStatus = &metav1.Status{Code: http.StatusForbidden, Message: message}
		if got := entryOf(refused).Forbidden; got != want {
			t.Errorf("got %t for %s", got, message)
		}
	}
}
