package sandbox

import (
	"context"
	"fmt"
	"net"
	"slices"

	"golang.org/x/sys/unix"

	"drover/agents/proc"
	"drover/agents/sandbox/proxy"
)

// A confined process has a network of its own, with nothing on it but its loopback interface.
// The helper listens there on a few ports, and hands the listeners out over a link.
// Whoever started it serves them, from the computer's real network.

// proxyPort is above the ports that Linux gives out by itself.
const proxyPort = "61080"

// linkNumber is the helper's file descriptor for the link.
const linkNumber = 3

// open gives a spec a network of its own, and serves that until ctx ends. It returns what the helper must set up.
func (n Network) open(ctx context.Context, spec proc.Spec) (proc.Spec, isolation, error) {
	if Complete() != nil {
		return spec, isolation{}, nil //nolint:nilerr // Files are still confined, and Caveat says what is not.
	}
	ours, theirs, err := newLink()
	if err != nil {
		return spec, isolation{}, err
	}
	context.AfterFunc(ctx, func() {
		ours.conn.Close()
		theirs.Close()
	})
	plan := isolation{ports: n.localPorts(), publish: n.Publish}
	go n.serve(ctx, ours, plan, spec.Env)
	spec.Isolated = theirs
	spec.Env = throughProxy(spec.Env, "127.0.0.1:"+proxyPort)
	return spec, plan, nil
}

// localPorts returns the ports to listen on inside: the proxy's, and those that stand for ports of this computer.
func (n Network) localPorts() []string {
	ports := []string{proxyPort}
	for _, host := range n.Hosts {
		if port := proxy.LocalPort(host); port != "" && !slices.Contains(ports, port) {
			ports = append(ports, port)
		}
	}
	return ports
}

// serve takes each listener that the helper hands out.
func (n Network) serve(ctx context.Context, from link, plan isolation, env proc.Env) {
	for {
		label, file, err := from.receive()
		if err != nil || file == nil {
			return
		}
		if label == watchLabel {
			n.publish(ctx, from, file, plan.ports)
			return
		}
		listener, err := net.FileListener(file)
		file.Close()
		switch {
		case err != nil:
			return
		case label == proxyPort:
			go n.proxy(env).Serve(ctx, listener)
		default:
			go proxy.Relay(ctx, listener, func(ctx context.Context) (net.Conn, error) {
				return new(net.Dialer).DialContext(ctx, "tcp", "localhost:"+label)
			})
		}
	}
}

// setUpNetwork runs in the helper, while it still has the rights to.
func setUpNetwork(to link, plan isolation) error {
	if err := raiseLoopback(); err != nil {
		return fmt.Errorf("starting its network: %w", err)
	}
	for _, port := range plan.ports {
		if err := handOutListener(to, "127.0.0.1", port); err != nil {
			return err
		}
		// Some programs look for localhost only there, and some kernels have no IPv6.
		_ = handOutListener(to, "::1", port)
	}
	return nil
}

func handOutListener(to link, ip, port string) error {
	listener, err := new(net.ListenConfig).Listen(context.Background(), "tcp", net.JoinHostPort(ip, port))
	if err != nil {
		return err
	}
	defer listener.Close()
	return to.send(port, listener.(*net.TCPListener))
}

func raiseLoopback() error {
	socket, err := unix.Socket(unix.AF_INET, unix.SOCK_DGRAM|unix.SOCK_CLOEXEC, 0)
	if err != nil {
		return err
	}
	defer unix.Close(socket)
	request, err := unix.NewIfreq("lo")
	if err != nil {
		return err
	}
	request.SetUint16(unix.IFF_UP | unix.IFF_LOOPBACK | unix.IFF_RUNNING)
	return unix.IoctlIfreq(socket, unix.SIOCSIFFLAGS, request)
}
