// Command scaffold-ssa moves a Kubebuilder project to Server-Side Apply, and
// proves on a real API server that nothing broke.
package main

import (
	"os"

	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/cli"
)

func main() { os.Exit(cli.Main()) }
