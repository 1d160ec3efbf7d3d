package helper

import (
	"fmt"
	"os"

	"drover/agents/sandbox"
)

// exitUnconfinable is a shell's status for a program that cannot be run. Git gives 1 a meaning of its own.
const exitUnconfinable = 126

// EnterSandboxIfAsked never returns if this process was started to run another program in the sandbox.
// Call it first: the arguments are that program's, and every confined Git call comes this way.
func EnterSandboxIfAsked() {
	if len(os.Args) < 2 || os.Args[1] != sandbox.Command {
		return
	}
	err := sandbox.Enter(os.Args[2:])
	fmt.Fprintln(os.Stderr, "drover:", err)
	os.Exit(exitUnconfinable)
}
