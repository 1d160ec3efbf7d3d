package agents

import "io"

// input writes to a CLI's stdin in order without ever blocking its caller, as
// a CLI may not read it at all. Its methods must not be called concurrently.
type input struct {
	pipe io.WriteCloser
	// beforeClose may block. Some CLIs exit when stdin closes, whatever they are doing.
	beforeClose func()
	// last is closed when everything queued so far has been done.
	last   chan struct{}
	closed bool
}

func newInput(pipe io.WriteCloser, beforeClose func()) *input {
	idle := make(chan struct{})
	close(idle)
	return &input{pipe: pipe, beforeClose: beforeClose, last: idle}
}

func (in *input) then(step func()) {
	if in.closed {
		return
	}
	before := in.last
	done := make(chan struct{})
	in.last = done
	go func() {
		defer close(done)
		<-before
		step()
	}()
}

// write drops its error: a CLI that has stopped reading shows that in its output.
func (in *input) write(data []byte) { in.then(func() { _, _ = in.pipe.Write(data) }) }

func (in *input) close() {
	in.then(func() {
		in.beforeClose()
		_ = in.pipe.Close()
	})
	in.closed = true
}
