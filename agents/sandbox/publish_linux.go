package sandbox

import (
	"context"
	"errors"
	"net"
	"net/netip"
	"os"
	"slices"
	"strconv"
	"sync"
	"syscall"
	"time"

	"drover/agents/proc"
	"drover/agents/sandbox/proxy"
)

// Only a process in the sandbox's network can connect to a server there. So a
// second helper, the connector, stays in it, and hands out a connection when asked.

// watchLabel marks the socket that lists the servers inside. It is the helper's last message.
const watchLabel = "watch"

// watchPause is how long a new server may stay unreachable. The kernel announces none.
const watchPause = 200 * time.Millisecond

// startConnector runs in the helper before Landlock, so that no confined process can signal or trace the connector.
func startConnector(to link, helper string) error {
	watch, err := openServerList()
	if err != nil {
		return err
	}
	defer watch.Close()
	if err := to.send(watchLabel, watch); err != nil {
		return err
	}
	file, err := to.conn.File()
	if err != nil {
		return err
	}
	defer file.Close()
	spec := proc.Spec{Path: helper, Args: []string{Command, connectorArgument}, Dir: "/", Env: proc.Env{"GOMAXPROCS=1"}}
	connector := spec.Detached()
	connector.ExtraFiles = []*os.File{file}
	return connector.Start()
}

// runConnector answers until the link is closed.
func runConnector() error {
	from, err := linkOf(linkNumber)
	if err != nil {
		return err
	}
	for {
		address, _, err := from.receive()
		if err != nil {
			return errors.New("the sandbox has ended")
		}
		dialer := net.Dialer{Timeout: 5 * time.Second}
		conn, err := dialer.Dial("tcp", address)
		if err != nil {
			_ = from.say("refused")
			continue
		}
		_ = from.send("connected", conn.(*net.TCPConn))
		conn.Close()
	}
}

// connector is the outer end of the talk with the connector.
type connector struct {
	link link
	// mu keeps each question with its answer.
	mu sync.Mutex
}

func (c *connector) dial(server netip.AddrPort) (net.Conn, error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if err := c.link.say(server.String()); err != nil {
		return nil, err
	}
	_, file, err := c.link.receive()
	if file == nil {
		return nil, errors.Join(err, errors.New("the server in the sandbox does not answer"))
	}
	defer file.Close()
	return net.FileConn(file)
}

// publish keeps a port of this computer open for each server inside, until ctx ends. own are the ports that Drover listens on there.
func (n Network) publish(ctx context.Context, to link, watch *os.File, own []string) {
	defer watch.Close()
	inside := &connector{link: to}
	withdraw := map[netip.AddrPort]func(){}
	ticker := time.NewTicker(watchPause)
	defer ticker.Stop()
	for {
		servers, err := listServers(watch)
		if err != nil {
			return
		}
		for server, stop := range withdraw {
			if !slices.Contains(servers, server) {
				stop()
				delete(withdraw, server)
			}
		}
		for _, server := range servers {
			if withdraw[server] == nil && len(withdraw) < mostPublished && !slices.Contains(own, strconv.Itoa(int(server.Port()))) {
				withdraw[server] = n.publishServer(ctx, inside, server)
			}
		}
		select {
		case <-ctx.Done():
			return
		case <-ticker.C:
		}
	}
}

// mostPublished keeps one sandbox from taking all the ports of this computer.
const mostPublished = 64

// publishServer opens the server's own port on this computer, or else any.
func (n Network) publishServer(ctx context.Context, inside *connector, server netip.AddrPort) (withdraw func()) {
	port := int(server.Port())
	listener, err := listenIfUnused(ctx, port)
	if err != nil {
		listener, err = new(net.ListenConfig).Listen(ctx, "tcp", "127.0.0.1:0")
	}
	if err != nil {
		return func() {}
	}
	go proxy.Relay(ctx, listener, func(context.Context) (net.Conn, error) { return inside.dial(server) })
	n.tell(port, listener.Addr().(*net.TCPAddr).Port)
	return func() {
		listener.Close()
		n.tell(port, 0)
	}
}

// listenIfUnused also minds a server on the other address of localhost, which a browser would reach first.
func listenIfUnused(ctx context.Context, port int) (net.Listener, error) {
	other, err := new(net.ListenConfig).Listen(ctx, "tcp", net.JoinHostPort("::1", strconv.Itoa(port)))
	if errors.Is(err, syscall.EADDRINUSE) {
		return nil, err
	}
	if err == nil {
		other.Close()
	}
	return new(net.ListenConfig).Listen(ctx, "tcp", net.JoinHostPort("127.0.0.1", strconv.Itoa(port)))
}

func (n Network) tell(inside, outside int) {
	if n.Published != nil {
		n.Published(inside, outside)
	}
}
