package supervise

import (
	"errors"
	"os"
	"os/exec"
	"runtime"
	"strings"
	"testing"
	"time"
)

func TestSupervisor(t *testing.T) {
	for name, c := range map[string]struct {
		script               string
		closePipe, linuxOnly bool
		status               int
		output               string
	}{
		"exit status":          {script: "echo hello; exit 3", status: 3, output: "hello\n"},
		"signal":               {script: "kill -s TERM $$", status: 128 + 15},
		"closed pipe":          {script: "exec sleep 30", closePipe: true, status: 128 + 9},
		"inherited files":      {script: "true <&4 && echo 4; (true <&5) 2>/dev/null || echo no", output: "4\nno\n"},
		"child":                {script: "sleep 30 &"},
		"child in new session": {script: "setsid sh -c 'sleep 30 &'; true", linuxOnly: true},
	} {
		t.Run(name, func(t *testing.T) {
			if c.linuxOnly && runtime.GOOS != "linux" {
				t.Skip("only Linux has subreapers")
			}
			readEnd, writeEnd, err := os.Pipe()
			if err != nil {
				t.Fatal(err)
			}
			defer func() { _, _ = readEnd.Close(), writeEnd.Close() }()
			if c.closePipe {
				_ = writeEnd.Close()
			}
			var output strings.Builder
			cmd := exec.Command(os.Args[0], Flag, "/bin/sh", "-c", c.script)
			cmd.Stdout = &output
			cmd.ExtraFiles = []*os.File{os.Stdin, os.Stdin, readEnd}
			cmd.WaitDelay = 10 * time.Second // a surviving child keeps stdout open
			if err := cmd.Run(); errors.Is(err, exec.ErrWaitDelay) {
				t.Error("a child outlived the program")
			}
			if status := cmd.ProcessState.ExitCode(); status != c.status || output.String() != c.output {
				t.Errorf("got %d, %q; want %d, %q", status, output.String(), c.status, c.output)
			}
		})
	}
}
