package proxy

import (
	"context"
	"io"
	"net"
	"sync"
)

// Relay joins each connection to a listener with one that dial makes. When ctx ends, it closes them all, and the listener.
func Relay(ctx context.Context, listener net.Listener, dial func(context.Context) (net.Conn, error)) {
	context.AfterFunc(ctx, func() { listener.Close() })
	for {
		near, err := listener.Accept()
		if err != nil {
			return
		}
		go func() {
			defer near.Close()
			far, err := dial(ctx)
			if err != nil {
				return
			}
			defer far.Close()
			Join(ctx, near, far)
		}()
	}
}

// Join copies both ways, until both have ended or ctx has.
func Join(ctx context.Context, a, b net.Conn) {
	stop := context.AfterFunc(ctx, func() {
		a.Close()
		b.Close()
	})
	defer stop()
	var copying sync.WaitGroup
	copying.Go(func() { copyToEnd(a, b) })
	copyToEnd(b, a)
	copying.Wait()
}

// copyToEnd passes on the end of the data too. The other direction stays open, since an answer may still come.
func copyToEnd(to, from net.Conn) {
	_, err := io.Copy(to, from)
	if half, ok := to.(interface{ CloseWrite() error }); ok && err == nil {
		_ = half.CloseWrite()
		return
	}
	to.Close()
}
