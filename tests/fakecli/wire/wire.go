// Package wire is what a test and a fake CLI say to each other.
package wire

// SetupFile stands beside the fake, under its name plus this suffix.
const SetupFile = ".setup.json"

// Setup is what the fake must know before it can call its test.
type Setup struct {
	Address       string
	Help, Version string
	// Gate, if set, is the address at which help and version wait for leave.
	Gate string
	// Replies holds what to print for a launch that has an argument.
	Replies map[string]string
}

// Hello is the fake's first message.
type Hello struct {
	Program   string
	Args, Env []string
	Dir       string
	PID       int
}

// Order is one thing for the fake to do. It answers each with an [Answer].
type Order struct {
	// Stdout is printed Times times, or once.
	Stdout, Stderr []byte
	Times          int
	// Run is a command for sh.
	Run      string
	ReadLine bool
	// RawTerminal takes the terminal on stdin as a full-screen program does. ReadKeys reads what has been typed.
	RawTerminal, ReadKeys bool
	IgnoreTerm            bool
	Spawn                 *Child
	Exit                  *int
	// Create names a file to make.
	Create string
	// Exchange is answered with all that the server sent.
	Exchange *Exchange
	// Pass lets a probe go on from its gate.
	Pass bool
}

// Exchange is a request to send to a TCP address.
type Exchange struct{ Address, Request string }

// Answer holds the line that ReadLine read, or the keys, and whether Create could.
type Answer struct {
	Line    []byte
	Created bool
	Ran     Ran
}

// Ran is how a command ended.
type Ran struct {
	Output string
	Failed bool
}

// Child describes another fake, which calls the test too.
type Child struct {
	// OwnSession leaves the process group, and NoEnv clears the environment.
	OwnSession, NoEnv bool
	// HoldPipes inherits stdout and stderr.
	HoldPipes bool
}
