package connection

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"io"
	"strings"
	"sync"
	"time"

	"github.com/charmbracelet/x/ansi"
	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	"github.com/modelcontextprotocol/go-sdk/mcp"

	"drover/agents/proc"
	"drover/convoy/task"
)

// pipe is the transport to a program. Unlike the SDK's, it passes over the log
// lines that many servers print on stdout, and outlasts a failed handshake.
type pipe struct {
	link     *link
	stdin    io.Writer
	messages chan jsonrpc.Message
	// drained is closed when both of the program's streams have ended.
	drained chan struct{}

	mu    sync.Mutex
	noise [][]byte
}

func (p *pipe) read(process *proc.Process) {
	var readers sync.WaitGroup
	for _, stream := range []io.ReadCloser{process.Stdout, process.Stderr} {
		readers.Go(func() {
			lines := bufio.NewScanner(metered{stream, p.link})
			lines.Buffer(nil, maxOutput)
			for lines.Scan() {
				p.take(bytes.TrimSpace(lines.Bytes()), stream == process.Stdout)
			}
			if errors.Is(lines.Err(), bufio.ErrTooLong) {
				_ = p.link.flooded()
			}
		})
	}
	readers.Wait()
	close(p.drained)
}

func (p *pipe) take(line []byte, mayBeMessage bool) {
	if len(line) == 0 {
		return
	}
	if mayBeMessage && line[0] == '{' {
		if message, err := jsonrpc.DecodeMessage(bytes.Clone(line)); err == nil {
			select {
			case p.messages <- message:
			case <-p.link.life.Done():
			case <-time.After(time.Second):
				// No session is reading.
			}
			return
		}
	}
	const lines, width = 40, 64 << 10
	p.mu.Lock()
	defer p.mu.Unlock()
	p.noise = append(p.noise[max(len(p.noise)-lines, 0):], bytes.Clone(line[:min(len(line), width)]))
}

// lastWords returns the end of what the program logged, less any stack trace.
func (p *pipe) lastWords() string {
	p.mu.Lock()
	defer p.mu.Unlock()
	// Masked before it is cut, so that no half of a secret is left.
	var said []string
	for line := range strings.Lines(p.link.mask.Replace(ansi.Strip(string(bytes.Join(p.noise, []byte("\n")))))) {
		if !strings.HasPrefix(line, "at ") {
			said = append(said, task.OneLine(line, 160))
		}
	}
	if len(said) == 0 {
		return ""
	}
	return ", after saying “" + strings.Join(said[max(len(said)-6, 0):], " | ") + "”"
}

// Connect implements [mcp.Transport].
func (p *pipe) Connect(context.Context) (mcp.Connection, error) {
	life, end := context.WithCancel(p.link.life)
	return &conversation{pipe: p, life: life, end: end}, nil
}

// conversation is one session on a pipe.
type conversation struct {
	*pipe
	life    context.Context
	end     func()
	writing sync.Mutex
}

func (c *conversation) Read(ctx context.Context) (jsonrpc.Message, error) {
	select {
	case message := <-c.messages:
		return message, nil
	case <-c.life.Done():
		return nil, io.EOF
	case <-ctx.Done():
		return nil, ctx.Err()
	}
}

func (c *conversation) Write(_ context.Context, message jsonrpc.Message) error {
	line, err := jsonrpc.EncodeMessage(message)
	if err != nil {
		return err
	}
	c.writing.Lock()
	defer c.writing.Unlock()
	_, err = c.stdin.Write(append(line, '\n'))
	return err
}

func (c *conversation) Close() error {
	c.end()
	return nil
}

func (c *conversation) SessionID() string { return "" }
