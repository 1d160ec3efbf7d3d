package fakecli

import (
	"encoding/json"
	"path/filepath"
	"slices"

	"github.com/stretchr/testify/require"

	"drover/agents/proc"
	"drover/tests/fakecli/wire"
)

// Process is one running fake.
type Process struct {
	wire.Hello
	cli     *CLI
	orders  *json.Encoder
	answers *json.Decoder
}

// Flag returns the argument after a flag, or "".
func (p *Process) Flag(name string) string {
	if at := slices.Index(p.Args, name); at >= 0 && at+1 < len(p.Args) {
		return p.Args[at+1]
	}
	return ""
}

// Getenv returns a variable of the process's environment.
func (p *Process) Getenv(name string) string { return proc.Env(p.Env).Get(name) }

func (p *Process) do(order wire.Order) wire.Answer {
	t := p.cli.world.T
	t.Helper()
	var answer wire.Answer
	require.NoError(t, p.orders.Encode(order))
	require.NoError(t, p.answers.Decode(&answer), "the fake CLI has gone")
	return answer
}

// ReadLine returns the next line of stdin, or nothing once that is closed.
func (p *Process) ReadLine() []byte { return p.do(wire.Order{ReadLine: true}).Line }

// TakeTerminal puts the process's terminal in raw mode.
func (p *Process) TakeTerminal() { p.do(wire.Order{RawTerminal: true}) }

// ReadKeys waits for something to be typed.
func (p *Process) ReadKeys() []byte { return p.do(wire.Order{ReadKeys: true}).Line }

// Print prints a line on stdout.
func (p *Process) Print(line string) { p.print(wire.Order{Stdout: []byte(line + "\n")}) }

// Warn prints a line on stderr.
func (p *Process) Warn(line string) { p.print(wire.Order{Stderr: []byte(line + "\n")}) }

// print needs a living process, but no answer: Drover may end it for what it printed.
func (p *Process) print(order wire.Order) {
	t := p.cli.world.T
	t.Helper()
	p.do(wire.Order{})
	require.NoError(t, p.orders.Encode(order))
	_ = p.answers.Decode(new(wire.Answer))
}

// Flood prints text over and over. The process need not survive that.
func (p *Process) Flood(text string, times int) {
	require.NoError(p.cli.world.T, p.orders.Encode(wire.Order{Stdout: []byte(text), Times: times}))
}

// Write writes a file in the process's working folder.
func (p *Process) Write(name, content string) { p.cli.world.Write(filepath.Join(p.Dir, name), content) }

// Create has the process itself make a file, and reports whether it could.
func (p *Process) Create(path string) bool { return p.do(wire.Order{Create: path}).Created }

// IgnoreTerm makes the process deaf to SIGTERM.
func (p *Process) IgnoreTerm() { p.do(wire.Order{IgnoreTerm: true}) }

// Spawn starts a child. No other launch of this CLI may be pending.
func (p *Process) Spawn(child wire.Child) *Process {
	p.do(wire.Order{Spawn: &child})
	return p.cli.Next()
}

// Exit ends the process with a status.
func (p *Process) Exit(code int) {
	// Drover may have ended it already, for what it printed.
	_ = p.orders.Encode(wire.Order{Exit: &code})
	p.AwaitEnd()
}

// Alive reports whether the process still answers.
func (p *Process) Alive() bool {
	return p.orders.Encode(wire.Order{}) == nil && p.answers.Decode(new(wire.Answer)) == nil
}

// AwaitEnd returns when the process has ended.
func (p *Process) AwaitEnd() {
	w := p.cli.world
	w.T.Helper()
	for p.answers.Decode(new(wire.Answer)) == nil {
		continue
	}
	require.NoError(w.T, w.Ctx.Err(), "process %d was never ended", p.PID)
}
