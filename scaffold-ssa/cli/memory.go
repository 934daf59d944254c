package cli

import "os"

// ballast spaces the garbage collections out. The embedded server makes gigabytes of garbage on a heap of
// some ten megabytes, so by default a third of a run goes to collecting. A higher GOGC would cost a large
// project several times its heap; this costs every project the same. Never touched, it takes no memory itself.
var ballast []byte

const ballastBytes = 256 << 20

func collectLessOften() {
	if os.Getenv("GOMEMLIMIT") == "" { // against which it would count
		ballast = make([]byte, ballastBytes)
	}
}
