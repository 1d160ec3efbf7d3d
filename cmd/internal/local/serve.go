package local

import (
	"errors"
	"os"
	"runtime/pprof"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"drover/cmd/internal/cli"
	"drover/cmd/internal/heap"
	"drover/convoy"
	"drover/convoy/api"
	"drover/convoy/server"
	"drover/store"
)

func serveCommand(c *cli.Invocation) *cobra.Command {
	var onDemand, detach bool
	var folder string
	var idle time.Duration
	cmd := &cobra.Command{
		Use:   "serve",
		Short: "Run the engine in the foreground; other commands start it by themselves",
		Args:  cli.Takes(0, 0),
		RunE: func(cmd *cobra.Command, _ []string) error {
			if folder != "" {
				// What the engine starts must find the same folder.
				if err := os.Setenv("DROVER_HOME", folder); err != nil {
					return err
				}
			}
			if detach {
				client, err := cli.Connect(cmd.Context())
				if err != nil {
					return err
				}
				client.Close()
				return nil
			}
			home, err := api.DefaultHome()
			if err != nil {
				return err
			}
			self, err := os.Executable()
			if err != nil {
				return err
			}
			if err := keepSessionOnly(); err != nil {
				return err
			}
			cfg := server.Config{Config: convoy.Config{Home: home, Env: os.Environ(), Self: self}}
			if onDemand {
				cfg.IdleExit = idle
			} else {
				cfg.Listening = func(e api.Endpoint) {
					cli.Say(c.Stderr, "Drover %s serves %s on 127.0.0.1:%d", e.Version, home, e.Port)
				}
			}
			if path := os.Getenv("DROVER_CPU_PROFILE"); path != "" {
				profile, err := os.Create(path)
				if err != nil {
					return err
				}
				err = pprof.StartCPUProfile(profile)
				if err != nil {
					return err
				}
				defer pprof.StopCPUProfile()
			}
			logTo(home)
			heap.AddHeadroom(16 << 20)
			go heap.ReturnAtRest()
			err = server.Serve(cmd.Context(), cfg)
			if onDemand && errors.Is(err, server.ErrRunning) {
				// Another client started one at the same time, which will do.
				return nil
			}
			if onDemand && errors.Is(err, store.ErrDamaged) {
				// This status tells the client that started the engine to offer the backup.
				return &cli.ExitError{Status: api.ExitDamaged, Err: err}
			}
			return err
		},
	}
	cmd.Flags().BoolVar(&onDemand, "on-demand", false, "exit when there has been no client and no work for a while")
	cmd.Flags().StringVar(&folder, "home", "", "the data folder, in place of DROVER_HOME")
	cmd.Flags().BoolVar(&detach, "detach", false, "start an on-demand engine in the background, and return")
	cmd.Flags().DurationVar(&idle, "idle", time.Minute, "how long that while is")
	return cmd
}

// keepSessionOnly makes an engine in the foreground like one that a client starts,
// so that no library finds this shell's proxy or keys either.
func keepSessionOnly() (err error) {
	session := api.SessionVariables(os.Environ())
	os.Clearenv()
	for _, pair := range session {
		name, value, _ := strings.Cut(pair, "=")
		err = errors.Join(err, os.Setenv(name, value))
	}
	return err
}
