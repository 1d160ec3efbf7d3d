// Command git stands in for Git for Windows under Wine: it has its test run the host's Git.
package main

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net"
	"os"

	"drover/tests/wine/relay"
)

func main() {
	result, err := ask()
	if err != nil {
		fmt.Fprintln(os.Stderr, "git relay:", err)
		os.Exit(99)
	}
	_, _ = os.Stdout.Write(result.Stdout)
	_, _ = os.Stderr.Write(result.Stderr)
	os.Exit(result.Code)
}

func ask() (result relay.Result, err error) {
	call := relay.Call{Args: os.Args[1:], Env: os.Environ()}
	call.Stdin, _ = io.ReadAll(os.Stdin)
	if call.Dir, err = os.Getwd(); err != nil {
		return result, err
	}
	address, err := os.ReadFile(relay.AddressFile)
	if err != nil {
		return result, err
	}
	conn, err := new(net.Dialer).DialContext(context.Background(), "tcp", string(address))
	if err != nil {
		return result, err
	}
	defer conn.Close()
	if err = json.NewEncoder(conn).Encode(call); err == nil {
		err = json.NewDecoder(conn).Decode(&result)
	}
	return result, err
}
