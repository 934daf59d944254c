package reach

import (
	"go/types"
	"reflect"
	"slices"
	"strings"

	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/kube/jsonobj"
)

// PodLog makes up what a Pod has printed. If a function reads a log and decodes JSON, as for the result of a Job, it
// has each number of that type with a generous value. Otherwise it is empty.
func (c *Change) PodLog() string {
	var result jsonobj.Object
	for _, b := range c.builds() {
		for _, decoding := range b.calls {
			isDecoding := packageOf(decoding.callee) == "encoding/json" && len(decoding.Args) > 0 &&
				(decoding.name() == "Unmarshal" || decoding.name() == "Decode")
			if isDecoding && slices.ContainsFunc(decoding.step.in.steps, readsLog) {
				result = withNumbers(result, b.typeOf(decoding.Args[len(decoding.Args)-1]))
			}
		}
	}
	if result == nil {
		return ""
	}
	return string(jsonobj.Encode(result)) + "\n"
}

func readsLog(st *step) bool {
	return slices.ContainsFunc(st.calls, func(c *call) bool { return c.name() == "GetLogs" })
}

func withNumbers(result jsonobj.Object, decoded types.Type) jsonobj.Object {
	const generous = 100
	pointer, isPointer := decoded.Underlying().(*types.Pointer)
	if !isPointer {
		return result
	}
	fields, isStruct := pointer.Elem().Underlying().(*types.Struct)
	if result == nil && isStruct {
		result = jsonobj.Object{}
	}
	for i := 0; isStruct && i < fields.NumFields(); i++ {
		name, _, _ := strings.Cut(reflect.StructTag(fields.Tag(i)).Get("json"), ",")
		if basic, ok := fields.Field(i).Type().(*types.Basic); ok && basic.Info()&types.IsNumeric != 0 && name != "" {
			result[name] = int64(generous)
		}
	}
	return result
}
