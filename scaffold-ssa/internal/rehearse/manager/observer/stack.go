package observer

import (
	"path"
	"runtime"
	"strconv"
	"strings"

	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/rehearse/manager/observer/wire"
)

// inProject returns the line of a stack frame, unless it is in a library, a vendor folder or the observer itself.
func inProject(file string, line int) (wire.Line, bool) {
	for root, dir := range settings.Roots {
		name, isBelow := strings.CutPrefix(file, root)
		isOthers := strings.Contains("/"+name, "/vendor/") || strings.Contains("/"+name, "/_")
		if isBelow && !isOthers {
			return wire.Line{File: path.Join(dir, name), Line: line}, true
		}
	}
	return wire.Line{}, false
}

// ownStack returns the project's frames of the calling goroutine.
func ownStack() []wire.Line {
	counters := make([]uintptr, 128)
	frames := runtime.CallersFrames(counters[:runtime.Callers(2, counters)])
	var stack []wire.Line
	for {
		frame, more := frames.Next()
		if line, ok := inProject(frame.File, frame.Line); ok {
			stack = append(stack, line)
		}
		if !more {
			return stack
		}
	}
}

// isInControllersWorker reports whether a controller's own worker is the caller. Such a reconcile has
// bypassed the gate, which runs reconciles in goroutines of its own.
func isInControllersWorker() bool {
	counters := make([]uintptr, 128)
	frames := runtime.CallersFrames(counters[:runtime.Callers(2, counters)])
	for {
		frame, more := frames.Next()
		if strings.Contains(frame.Function, "controller-runtime/pkg/internal/controller.") {
			return true
		}
		if !more {
			return false
		}
	}
}

func innermost(stack []wire.Line) wire.Line {
	if len(stack) == 0 {
		return wire.Line{}
	}
	return stack[0]
}

// ownGoroutine returns the start of the calling goroutine's trace, as in "goroutine 7 ".
func ownGoroutine() string {
	buffer := make([]byte, 40)
	name, _, _ := strings.Cut(string(buffer[:runtime.Stack(buffer, false)]), "[")
	return name
}

// goroutines has the stack trace of every goroutine but the calling one.
type goroutines []string

// traces is a buffer for the dump. Only the goroutine that serves the commands uses it.
var traces = make([]byte, 1<<20)

func allGoroutines() goroutines {
	size := runtime.Stack(traces, true)
	for size == len(traces) {
		traces = make([]byte, 2*len(traces))
		size = runtime.Stack(traces, true)
	}
	return strings.Split(string(traces[:size]), "\n\n")[1:]
}

func (all goroutines) anyRuns() bool {
	for _, trace := range all {
		_, state, _ := strings.Cut(trace, "[")
		for _, busy := range []string{"runnable", "running", "preempted", "GC assist"} {
			if strings.HasPrefix(state, busy) {
				return true
			}
		}
		// An allocation that starts a garbage collection waits for this very dump to end. Unlike a wait in package
		// sync, it has no frame that says so.
		if strings.HasPrefix(state, "semacquire") && !strings.Contains(trace, "runtime_Semacquire") {
			return true
		}
	}
	return false
}

// isAtWork reports whether a goroutine only seems blocked: it waits for a file, a program or a client's rate limit.
func (all goroutines) isAtWork(goroutine string) bool {
	trace := all.traceOf(goroutine)
	return strings.HasPrefix(trace, goroutine+"[syscall") || strings.Contains(trace, "golang.org/x/time/rate.")
}

// awaitsInformer is true in the first read of a Kind that no controller watches. Kubernetes gets no turn for that,
// or its turns would depend on when the manager was started, and on how busy the machine is.
func (all goroutines) awaitsInformer(goroutine string) bool {
	return strings.Contains(all.traceOf(goroutine), "controller-runtime/pkg/cache/internal.")
}

func (all goroutines) traceOf(goroutine string) string {
	for _, trace := range all {
		if strings.HasPrefix(trace, goroutine) {
			return trace
		}
	}
	return ""
}

// lineOf returns the project's innermost line in a goroutine's stack.
func (all goroutines) lineOf(goroutine string) wire.Line {
	// Each frame ends in a line of the form "\tFILE:LINE +OFFSET".
	for _, frame := range strings.Split(all.traceOf(goroutine), "\n\t")[1:] {
		file, rest, _ := strings.Cut(frame, ".go:")
		number, _ := strconv.Atoi(strings.Fields(rest + " 0")[0])
		if line, ok := inProject(file+".go", number); ok {
			return line
		}
	}
	return wire.Line{}
}
