package sandbox

import (
	"errors"
	"io"
	"net"
	"os"
	"syscall"

	"golang.org/x/sys/unix"
)

// link carries short messages between a sandbox's helper and the process that
// started it. A socket may go with a message, but only outwards: one from outside
// would lead to the computer's real network.
type link struct{ conn *net.UnixConn }

// newLink returns our end of a link, and the file of the helper's end.
func newLink() (link, *os.File, error) {
	ends, err := unix.Socketpair(unix.AF_UNIX, unix.SOCK_SEQPACKET|unix.SOCK_CLOEXEC, 0)
	if err != nil {
		return link{}, nil, err
	}
	theirs := os.NewFile(uintptr(ends[1]), "link")
	ours, err := linkOf(ends[0])
	if err != nil {
		theirs.Close()
	}
	return ours, theirs, err
}

// linkOf takes over a file descriptor. No program that is started later inherits the link.
func linkOf(descriptor int) (link, error) {
	file := os.NewFile(uintptr(descriptor), "link")
	defer file.Close()
	conn, err := net.FileConn(file)
	if err != nil {
		return link{}, err
	}
	local, ok := conn.(*net.UnixConn)
	if !ok {
		conn.Close()
		return link{}, errors.New("it was given no link")
	}
	return link{local}, nil
}

// send sends a message with a socket.
func (l link) send(text string, socket syscall.Conn) error {
	raw, err := socket.SyscallConn()
	if err != nil {
		return err
	}
	var sendErr error
	err = raw.Control(func(descriptor uintptr) {
		_, _, sendErr = l.conn.WriteMsgUnix([]byte(text), unix.UnixRights(int(descriptor)), nil)
	})
	return errors.Join(err, sendErr)
}

// say sends a message alone.
func (l link) say(text string) error {
	_, err := io.WriteString(l.conn, text)
	return err
}

// receive returns the next message, and its socket if it has one.
func (l link) receive() (string, *os.File, error) {
	const longestMessage, descriptorSize = 256, 4
	text := make([]byte, longestMessage)
	control := make([]byte, unix.CmsgSpace(descriptorSize))
	length, controlLength, _, _, err := l.conn.ReadMsgUnix(text, control)
	if err != nil {
		return "", nil, err
	}
	messages, _ := unix.ParseSocketControlMessage(control[:controlLength])
	if len(messages) == 0 {
		return string(text[:length]), nil, nil
	}
	descriptors, err := unix.ParseUnixRights(&messages[0])
	if err != nil || len(descriptors) == 0 {
		return "", nil, errors.Join(err, io.ErrUnexpectedEOF)
	}
	return string(text[:length]), os.NewFile(uintptr(descriptors[0]), "socket"), nil
}
