package main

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

// asText honours a byte order mark, and otherwise leaves the bytes alone.
func asText(r io.Reader) io.Reader {
	return transform.NewReader(r, unicode.BOMOverride(transform.Nop))
}

// readArg returns an argument, or stdin for "-". It reads a little past limit, so
// that whoever checks the text refuses what is too long.
func (c *cli) readArg(arg string, limit int64) (string, error) {
	if arg != "-" {
		return arg, nil
	}
	text, err := io.ReadAll(io.LimitReader(asText(c.stdin), limit+1))
	return string(text), err
}

// readPrompt is readArg for a prompt that must not be blank.
func (c *cli) readPrompt(arg string) (string, error) {
	prompt, err := c.readArg(arg, task.MaxPrompt)
	if err != nil {
		return "", err
	}
	return prompt, task.CheckPrompt(prompt)
}

// terminalIn returns the file descriptor of a stream, if that is a terminal.
func terminalIn(stream any) (fd int, isTerminal bool) {
	file, ok := stream.(*os.File)
	if !ok {
		return 0, false
	}
	return int(file.Fd()), term.IsTerminal(int(file.Fd()))
}

// agrees asks a person at a terminal, and nobody else.
func (c *cli) agrees(ctx context.Context, question string) bool {
	if _, isTerminal := terminalIn(c.stdin); !isTerminal {
		return false
	}
	fmt.Fprint(c.stderr, question+" [y/N] ")
	answer := make(chan string, 1)
	go func() {
		line, _ := bufio.NewReader(c.stdin).ReadString('\n')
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

// readKey reads all of stdin or, from a terminal, one line with the echo off.
func (c *cli) readKey(ctx context.Context) (string, error) {
	return c.readSecret(ctx, "API key (not shown): ")
}

func (c *cli) readSecret(ctx context.Context, prompt string) (string, error) {
	read := func() ([]byte, error) { return io.ReadAll(io.LimitReader(asText(c.stdin), maxSecret)) }
	if fd, isTerminal := terminalIn(c.stdin); isTerminal {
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
			}{c.stdin, c.stderr}, "").ReadPassword(prompt)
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
