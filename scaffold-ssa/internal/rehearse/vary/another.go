package vary

import (
	"cmp"
	"fmt"
	"net/netip"
	"regexp"
	"strconv"
	"strings"

	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/kube/crdschema"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/kube/jsonobj"
)

// Another returns a different value of the same type, or nil. A string keeps its form, since it may be
// a quantity, a duration or a version: 9Gi becomes 10Gi. An address becomes one that leads nowhere.
func Another(v jsonobj.Value, schema *crdschema.Schema) jsonobj.Value {
	for _, allowed := range schema.Enum {
		if other := crdschema.ValueOf(allowed); fmt.Sprint(other) != fmt.Sprint(v) && other != "" {
			return other
		}
	}
	switch v := v.(type) {
	case bool:
		return !v
	case int64:
		if schema.Maximum != nil && float64(v+1) > *schema.Maximum {
			return v - 1
		}
		return v + 1
	case float64:
		return v + 1
	case string:
		return anotherText(v)
	case jsonobj.List:
		if len(v) == 0 {
			return nil
		}
		items := cmp.Or(crdschema.Items(schema), crdschema.Anything())
		if first := Another(v[0], items); first != nil {
			return append(jsonobj.List{first}, v[1:]...)
		}
	}
	return nil
}

var lastNumber = regexp.MustCompile(`^(.*?)(\d{1,9})(\D*)$`)

func anotherText(text string) string {
	if address, isAddress := anotherAddress(text); isAddress {
		return address
	}
	if text == "true" || text == "false" {
		return strconv.FormatBool(text == "false")
	}
	parts := lastNumber.FindStringSubmatch(text)
	if parts == nil || strings.Contains(text, "\n") {
		return text + "x"
	}
	number, _ := strconv.Atoi(parts[2]) // it has nine digits at most
	return fmt.Sprintf("%s%0*d%s", parts[1], len(parts[2]), number+1, parts[3])
}

// addresses match a URL, a domain name, a host with a port, and an IP, also at the end of a flag or a list. Their
// groups are what is before the host, the host, and what is after it.
var addresses = []*regexp.Regexp{
	regexp.MustCompile(`^(.*?\w://(?:[^/@\s]*@)?)([\w.-]+|\[[\w:.]+\])(.*)$`),
	regexp.MustCompile(`^(.*[=,@ ])?((?:[\w-]+\.)+[a-z]{2,}|localhost)((?::\d+)?(?:/\D*)?)$`),
	regexp.MustCompile(`^(.*[=,@ ])?([a-z][\w.-]*|\[[\w:.]+\])(:\d{4,5})$`),
	regexp.MustCompile(`^(.*[=,@ ])?(\d+\.\d+\.\d+\.\d+)(:\d+)?$`),
}

// anotherAddress moves an address to a domain or a range that is reserved for never being used. Counting up its last
// number would make the manager dial a neighbour of the host or port that the sample names.
func anotherAddress(text string) (other string, isAddress bool) {
	if ip, err := netip.ParseAddr(text); err == nil {
		last := ip.As16()[15]%250 + 1
		if ip.Is4() {
			return fmt.Sprint("192.0.2.", last), true
		}
		return fmt.Sprintf("2001:db8::%x", last), true
	}
	for _, address := range addresses {
		if parts := address.FindStringSubmatch(text); parts != nil {
			host := strings.NewReplacer("[", "ip", "]", "ip", ":", "-").Replace(strings.TrimSuffix(parts[2], "."))
			return parts[1] + host + ".invalid" + parts[3], true
		}
	}
	return "", false
}

var reserved = regexp.MustCompile(`\.invalid($|[:/])|^192\.0\.2\.|^2001:db8:`)

// mayLeadSomewhere reports whether a value is an address at which someone could answer.
func mayLeadSomewhere(v jsonobj.Value) bool {
	text, _ := v.(string)
	_, isAddress := anotherAddress(text)
	return isAddress && !reserved.MatchString(text)
}

var imageTag = regexp.MustCompile(`(:[\w.-]+)?(@.*)?$`)

// withLatestTag returns the value that gives an image the tag latest, or nil if the field names no image.
func withLatestTag(at place, v jsonobj.Value) jsonobj.Value {
	text, _ := v.(string)
	switch name := phrase(at.path); {
	case text == "":
	case strings.HasSuffix(name, " image"):
		return text[:imageTag.FindStringIndex(text)[0]] + ":latest"
	case strings.HasSuffix(name, " image tag"):
		return "latest"
	}
	return nil
}
