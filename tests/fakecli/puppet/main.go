// Command puppet is the fake CLI. It answers --help and --version by itself;
// otherwise it calls its test and does as it is told, until the test hangs up.
package main

import (
	"bufio"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net"
	"os"
	"os/exec"
	"os/signal"
	"strings"
	"syscall"

	"golang.org/x/term"

	"drover/tests/fakecli/wire"
)

func main() {
	if err := perform(context.Background()); err != nil {
		fmt.Fprintln(os.Stderr, "fake CLI:", err)
		os.Exit(99)
	}
}

func perform(ctx context.Context) error {
	self, err := os.Executable()
	if err != nil {
		return err
	}
	data, err := os.ReadFile(self + wire.SetupFile)
	if err != nil {
		return err
	}
	var setup wire.Setup
	if err := json.Unmarshal(data, &setup); err != nil {
		return err
	}
	if text, probed := map[string]string{"--help": setup.Help, "--version": setup.Version}[strings.Join(os.Args[1:], " ")]; probed {
		if setup.Gate != "" {
			if err := follow(ctx, self, setup.Gate); err != nil {
				return err
			}
		}
		_, err = fmt.Println(text)
		return err
	}
	for _, argument := range os.Args[1:] {
		if text, known := setup.Replies[argument]; known {
			_, err = fmt.Println(text)
			return err
		}
	}
	return follow(ctx, self, setup.Address)
}

// follow calls the test, and obeys it until it is told to pass.
func follow(ctx context.Context, self, address string) error {
	conn, err := new(net.Dialer).DialContext(ctx, "tcp", address)
	if err != nil {
		return err
	}
	// Or printing after the engine has died would end the orphan that a test needs.
	signal.Ignore(syscall.SIGPIPE)
	orders, answers, stdin := json.NewDecoder(conn), json.NewEncoder(conn), bufio.NewReader(os.Stdin)
	dir, _ := os.Getwd()
	err = answers.Encode(wire.Hello{Program: self, Args: os.Args[1:], Env: os.Environ(), Dir: dir, PID: os.Getpid()})
	for err == nil {
		var order wire.Order
		if err = orders.Decode(&order); err != nil || order.Pass {
			break
		}
		var answer wire.Answer
		if order.ReadLine {
			answer.Line, _ = stdin.ReadBytes('\n')
		}
		if order.Run != "" {
			output, err := exec.CommandContext(ctx, "sh", "-c", order.Run).CombinedOutput()
			answer.Ran = wire.Ran{Output: string(output), Failed: err != nil}
		}
		if order.ReadKeys {
			keys := make([]byte, 64<<10)
			n, _ := stdin.Read(keys)
			answer.Line = keys[:n]
		}
		if order.Exchange != nil {
			answer.Line = exchange(ctx, *order.Exchange)
		}
		answer.Created = order.Create != "" && os.WriteFile(order.Create, nil, 0o600) == nil
		if err = obey(ctx, self, order); err == nil {
			err = answers.Encode(answer)
		}
	}
	return err
}

func exchange(ctx context.Context, e wire.Exchange) []byte {
	conn, err := new(net.Dialer).DialContext(ctx, "tcp", e.Address)
	if err != nil {
		return nil
	}
	defer conn.Close()
	_, _ = io.WriteString(conn, e.Request)
	reply, _ := io.ReadAll(conn)
	return reply
}

func obey(ctx context.Context, self string, order wire.Order) error {
	for range max(order.Times, 1) {
		_, _ = os.Stdout.Write(order.Stdout)
	}
	_, _ = os.Stderr.Write(order.Stderr)
	if order.RawTerminal {
		if _, err := term.MakeRaw(int(os.Stdin.Fd())); err != nil {
			return err
		}
	}
	if order.IgnoreTerm {
		signal.Ignore(syscall.SIGTERM)
	}
	if order.Exit != nil {
		os.Exit(*order.Exit)
	}
	if order.Spawn == nil {
		return nil
	}
	child := exec.CommandContext(ctx, self, "child")
	if order.Spawn.OwnSession {
		child.SysProcAttr = wire.OwnSession()
	}
	if order.Spawn.NoEnv {
		child.Env = []string{}
	}
	if order.Spawn.HoldPipes {
		child.Stdout, child.Stderr = os.Stdout, os.Stderr
	}
	return child.Start()
}
