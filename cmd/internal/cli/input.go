package cli

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"

	"golang.org/x/term"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"drover/convoy/task"
)

// DecodeText honours a byte order mark, and otherwise leaves the bytes alone.
func DecodeText(r io.Reader) io.Reader {
	return transform.NewReader(r, unicode.BOMOverride(transform.Nop))
}

// ReadArg returns an argument, or stdin for "-". It reads a little past limit, so
// that whoever checks the text refuses what is too long.
func (c *Invocation) ReadArg(arg string, limit int64) (string, error) {
	if arg != "-" {
		return arg, nil
	}
	text, err := io.ReadAll(io.LimitReader(DecodeText(c.Stdin), limit+1))
	return string(text), err
}

// ReadPrompt is ReadArg for a prompt that must not be blank.
func (c *Invocation) ReadPrompt(arg string) (string, error) {
	prompt, err := c.ReadArg(arg, task.MaxPrompt)
	if err != nil {
		return "", err
	}
	return prompt, task.CheckPrompt(prompt)
}

// TerminalIn returns the file descriptor of a stream, if that is a terminal.
func TerminalIn(stream any) (fd int, isTerminal bool) {
	file, ok := stream.(*os.File)
	if !ok {
		return 0, false
	}
	return int(file.Fd()), term.IsTerminal(int(file.Fd()))
}

// Confirm asks a person at a terminal, and nobody else.
func (c *Invocation) Confirm(ctx context.Context, question string) bool {
	if _, isTerminal := TerminalIn(c.Stdin); !isTerminal {
		return false
	}
	fmt.Fprint(c.Stderr, question+" [y/N] ")
	answer := make(chan string, 1)
	go func() {
		line, _ := bufio.NewReader(c.Stdin).ReadString('\n')
		answer <- strings.ToLower(strings.TrimSpace(line))
	}()
	select {
	case word := <-answer:
		return word == "y" || word == "yes"
	case <-ctx.Done():
		return false
	}
}

// maxSecret is above what the engine takes as a key or a variable, so that a longer one is refused and not cut.
const maxSecret = 64 << 10

var errNoKeyGiven = task.Refuse(task.CodeInvalid, "No key was given, so nothing was saved.")

// ReadKey is [Invocation.ReadSecret] for an API key.
func (c *Invocation) ReadKey(ctx context.Context) (string, error) {
	return c.ReadSecret(ctx, "API key (not shown): ")
}

// ReadSecret reads all of stdin or, from a terminal, one line with the echo off.
func (c *Invocation) ReadSecret(ctx context.Context, prompt string) (string, error) {
	read := func() ([]byte, error) { return io.ReadAll(io.LimitReader(DecodeText(c.Stdin), maxSecret)) }
	if fd, isTerminal := TerminalIn(c.Stdin); isTerminal {
		// Raw before the prompt, so that nothing pasted after it is echoed.
		state, err := term.MakeRaw(fd)
		if err != nil {
			return "", err
		}
		defer func() { _ = term.Restore(fd, state) }()
		read = func() ([]byte, error) {
			key, err := term.NewTerminal(struct {
				io.Reader
				io.Writer
			}{c.Stdin, c.Stderr}, "").ReadPassword(prompt)
			if errors.Is(err, io.EOF) {
				// Ctrl+C or Ctrl+D.
				err = errNoKeyGiven
			}
			return []byte(key), err
		}
	}
	var key []byte
	done := make(chan error, 1)
	go func() {
		var err error
		key, err = read()
		done <- err
	}()
	select {
	case err := <-done:
		return string(key), err
	case <-ctx.Done():
		return "", errNoKeyGiven
	}
}
