package main

import (
	"context"
	"path/filepath"

	"drover/convoy/api"
)

// startAtLogin starts the engine of a data folder, and opens no window. Windows'
// login entry comes this way, because it would show a console for drover.exe.
func startAtLogin(data string) error {
	home, err := filepath.Abs(data)
	if err != nil {
		return err
	}
	client, err := connect(context.Background(), api.Home(home))
	if err == nil {
		client.Close()
	}
	return err
}
