package connection

import (
	"cmp"
	"context"
	"errors"
	"io"
	"net/url"
	"strings"
	"sync/atomic"
	"time"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	"github.com/modelcontextprotocol/go-sdk/mcp"

	"drover/convoy/api"
	"drover/convoy/task"
)

// maxOutput bounds all that a server may send from one request to the next.
const maxOutput = 16 << 20

// handshake is the newest protocol that opens with initialize. It is tried first,
// because some older servers exit on any other first request.
const handshake = "2025-11-25"

// link is one start of a server. Any fault ends it, and the next request makes another.
type link struct {
	Definition
	mask *strings.Replacer
	// life's cause is the fault.
	life context.Context
	fail context.CancelCauseFunc
	// opened is closed once session is set, and gone once no process is left.
	opened, gone chan struct{}
	session      *mcp.ClientSession
	received     atomic.Int64
}

// open starts a server in the background. The link lasts until ctx ends, or a fault.
func open(ctx context.Context, d Definition, place Place) *link {
	d, err := place.resolve(d)
	l := &link{Definition: d, mask: maskOf(d), opened: make(chan struct{}), gone: make(chan struct{})}
	l.life, l.fail = context.WithCancelCause(ctx)
	go func() {
		defer close(l.gone)
		switch {
		case err != nil:
		case d.URL != "":
			err = l.serveWeb(place)
		default:
			err = l.serveProgram(place)
		}
		if err != nil {
			l.fail(l.fault(task.CodeConnectionFailed, "could not be started: "+err.Error()))
		}
	}()
	return l
}

// fault completes a sentence that begins with the connection.
func (l *link) fault(code task.Code, what string) error {
	return task.Refuse(code, "The connection %s %s.", l.Name, strings.TrimRight(task.OneLine(l.mask.Replace(what), 1200), "."))
}

// limit ends the link unless stop is called in time.
func (l *link) limit() (stop func() bool) {
	l.received.Store(0)
	return time.AfterFunc(l.Timeout(), func() {
		l.fail(l.fault(task.CodeConnectionTimeout, "did not answer within "+l.Timeout().String()+"; try again, or raise its timeout_seconds"))
	}).Stop
}

// attempt is one way to open a session. An empty version is the newest.
type attempt struct {
	transport mcp.Transport
	version   string
}

// connect opens the session in the first way that works, and otherwise returns the first error.
func (l *link) connect(attempts ...attempt) (first error) {
	defer l.limit()()
	// No roots, sampling or elicitation: a server can ask nothing of Drover.
	client := mcp.NewClient(&mcp.Implementation{Name: "drover", Version: api.Version}, &mcp.ClientOptions{Capabilities: &mcp.ClientCapabilities{}})
	for _, a := range attempts {
		session, err := client.Connect(l.life, a.transport, &mcp.ClientSessionOptions{ProtocolVersion: a.version})
		if err == nil {
			l.session = session
			close(l.opened)
			return nil
		}
		first = cmp.Or(first, err)
		if l.life.Err() != nil {
			break
		}
	}
	return cause(first)
}

// cause drops the address that Go puts before a network error.
func cause(err error) error {
	if failure, ok := errors.AsType[*url.Error](err); ok {
		return failure.Err
	}
	return err
}

// request runs work on the session. It returns on time even if the server has stopped reading.
func request[T any](ctx context.Context, l *link, work func(context.Context) (T, error)) (none T, _ error) {
	var result T
	done := make(chan error, 1)
	go func() {
		select {
		case <-l.opened:
		case <-l.life.Done():
			return
		}
		defer l.limit()()
		ctx, cancel := context.WithCancel(ctx)
		defer cancel()
		defer context.AfterFunc(l.life, cancel)()
		var err error
		result, err = work(ctx)
		done <- err
	}()
	select {
	case err := <-done:
		if err == nil {
			return result, nil
		}
		if ctx.Err() != nil {
			return none, ctx.Err()
		}
		if refused := l.refusal(err); refused != nil {
			return none, refused
		}
		l.lose(cause(err))
	case <-l.life.Done():
	case <-ctx.Done():
		return none, ctx.Err()
	}
	<-l.gone
	return none, context.Cause(l.life)
}

// refusal returns the error with which a sound server turned a request down, if err is one.
func (l *link) refusal(err error) error {
	if refusal, ok := errors.AsType[*task.Refusal](err); ok {
		return refusal
	}
	// The SDK reports its own transport's faults with codes just below -32000.
	if wire, ok := errors.AsType[*jsonrpc.Error](err); ok && (wire.Code > -32003 || wire.Code < -32005) {
		return l.fault(task.CodeToolFailed, "refused the request: "+wire.Message)
	}
	return nil
}

// lose ends a link whose transport has broken. A program that is exiting gets a
// moment first, since its status and last words say more.
func (l *link) lose(err error) {
	if l.URL == "" {
		select {
		case <-l.life.Done():
		case <-time.After(2 * time.Second):
		}
	}
	l.fail(l.lost("broke off (" + err.Error() + ")"))
}

func (l *link) lost(how string) error {
	select {
	case <-l.opened:
		return l.fault(task.CodeConnectionLost, how+". The next request connects anew; a call that was under way may have taken effect")
	default:
		return l.fault(task.CodeConnectionFailed, how+". Correct its configuration, and test it")
	}
}

// metered ends the link once the server has sent too much.
type metered struct {
	io.ReadCloser
	link *link
}

func (m metered) Read(data []byte) (int, error) {
	n, err := m.ReadCloser.Read(data)
	if m.link.received.Add(int64(n)) > maxOutput {
		err = m.link.flooded()
	}
	return n, err
}

func (l *link) flooded() error {
	err := l.fault(task.CodeConnectionFlooded, "sent more than 16 MiB for one request, and was cut off; ask it for less")
	l.fail(err)
	return err
}
