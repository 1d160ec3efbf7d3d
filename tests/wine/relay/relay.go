// Package relay is what git.exe under Wine and its test say to each other.
package relay

// AddressVariable holds the loopback address of the test.
const AddressVariable = "GIT_RELAY"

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
