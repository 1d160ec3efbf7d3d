package connection

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"time"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"

	"drover/agents/proc"
	"drover/availability"
	"drover/convoy/task"
)

// serveProgram runs a server on stdin and stdout until the link ends, and then ends its process tree.
func (l *link) serveProgram(place Place) error {
	spec, err := l.spec(place)
	if err != nil {
		return err
	}
	var forget func()
	if spec.Marker, forget, err = place.Ledger.Enter(); err != nil {
		return err
	}
	defer forget()
	p, err := proc.Start(spec)
	if err != nil {
		return err
	}
	defer p.Close()
	defer p.End()

	pipe := &pipe{link: l, stdin: p.Stdin, messages: make(chan jsonrpc.Message), drained: make(chan struct{})}
	go pipe.read(p)
	go func() {
		if err := l.connect(attempt{pipe, handshake}, attempt{pipe, ""}); err != nil {
			l.lose(err)
		}
	}()
	select {
	case <-l.life.Done():
		// The end of its input is how a server is asked to leave.
		_ = p.Stdin.Close()
		select {
		case <-p.Exited():
		case <-time.After(250 * time.Millisecond):
		}
	case <-p.Exited():
		status := p.End()
		defer time.AfterFunc(time.Second, p.Close).Stop()
		<-pipe.drained
		l.fail(l.lost(fmt.Sprintf("exited with status %d%s", status, pipe.lastWords())))
	}
	return nil
}

func (l *link) spec(place Place) (proc.Spec, error) {
	spec := proc.Spec{Args: l.Args, Env: place.Env, Dir: cmp.Or(availability.ReadPath(l.Dir, place.Env), place.Env.Home())}
	for _, name := range l.Env {
		spec.Env = spec.Env.With(name + "=" + l.Secrets[task.SecretEnv(name)])
	}
	if folder, err := os.Stat(spec.Dir); err != nil || !folder.IsDir() {
		return spec, fmt.Errorf("its folder %s does not exist; correct cwd", spec.Dir)
	}
	spec.Path = availability.ReadPath(l.Command, place.Env)
	switch {
	case filepath.Base(spec.Path) == spec.Path:
		spec.Path = availability.FindTool(spec.Env, spec.Path)
	case !filepath.IsAbs(spec.Path):
		spec.Path = filepath.Join(spec.Dir, spec.Path)
	}
	if spec.Path == "" {
		return spec, fmt.Errorf("`%s` is not on PATH or in the usual folders; install it, or give its full path", l.Command)
	}
	return spec, nil
}
