// Package relay is what git.exe under Wine and its test say to each other.
package relay

// AddressFile holds the loopback address of the test. A variable would not reach the engine.
const AddressFile = `C:\git-relay.txt`

// Call is one run of Git, as Windows spells it.
type Call struct {
	Args, Env []string
	Dir       string
	Stdin     []byte
}

// Result is what Git printed, and its exit status.
type Result struct {
	Stdout, Stderr []byte
	Code           int
}
