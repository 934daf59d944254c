package cli

import "os"

// ballast spaces the garbage collections out. The embedded server makes gigabytes of garbage on a heap of
// some ten megabytes, so by default a third of a run goes to collecting. A higher GOGC would cost a large
// project several times its heap; this costs every project the same. Never touched, it takes no memory itself.
var ballast []byte

const ballastBytes = 256 << 20

func collectLessOften() {
	// It would count against a limit of the user's, and be multiplied by their GOGC.
	if os.Getenv("GOMEMLIMIT") == "" && os.Getenv("GOGC") == "" {
		ballast = make([]byte, ballastBytes)
	}
}
