package sandbox

import (
	"encoding/binary"
	"errors"
	"net/netip"
	"os"
	"slices"
	"strconv"
	"syscall"

	"golang.org/x/sys/unix"
)

// The kernel's sock_diag lists only listening sockets if asked to.
// Reading /proc/net/tcp would walk every connection of the computer.

// openServerList returns a socket that lists the servers of this process's network, whoever uses it.
func openServerList() (*os.File, error) {
	socket, err := unix.Socket(unix.AF_NETLINK, unix.SOCK_RAW|unix.SOCK_CLOEXEC, unix.NETLINK_SOCK_DIAG)
	if err != nil {
		return nil, err
	}
	return os.NewFile(uintptr(socket), "servers"), nil
}

// ClosedPorts returns the ports of this computer that are listened on, and that a process in the network cannot reach.
func (n Network) ClosedPorts() []int {
	if Complete() != nil {
		return nil
	}
	list, err := openServerList()
	if err != nil {
		return nil
	}
	defer list.Close()
	servers, _ := listServers(list)
	var ports []int
	for _, server := range servers {
		port := int(server.Port())
		if !slices.Contains(n.localPorts(), strconv.Itoa(port)) {
			ports = append(ports, port)
		}
	}
	return ports
}

// socketID is the kernel's inet_diag_sockid.
type socketID struct {
	Port, PeerPort       [2]byte
	Address, PeerAddress [16]byte
	Interface            uint32
	Cookie               [2]uint32
}

// listRequest is a netlink header with the kernel's inet_diag_req_v2.
type listRequest struct {
	Header                      unix.NlMsghdr
	Family, Protocol, Extension uint8
	_                           uint8
	States                      uint32
	ID                          socketID
}

// listedSocket is the start of the kernel's inet_diag_msg.
type listedSocket struct {
	Family, State, Timer, Retransmits uint8
	ID                                socketID
}

// listServers returns one address for each TCP port that is listened on.
func listServers(list *os.File) ([]netip.AddrPort, error) {
	var servers []netip.AddrPort
	for _, family := range []uint8{unix.AF_INET, unix.AF_INET6} {
		sockets, err := listFamily(list, family)
		if err != nil {
			return nil, err
		}
		for _, socket := range sockets {
			server := socket.address()
			if !slices.ContainsFunc(servers, func(other netip.AddrPort) bool { return other.Port() == server.Port() }) {
				servers = append(servers, server)
			}
		}
	}
	return servers, nil
}

func (s listedSocket) address() netip.AddrPort {
	port := binary.BigEndian.Uint16(s.ID.Port[:])
	if s.Family == unix.AF_INET {
		return netip.AddrPortFrom(netip.AddrFrom4([4]byte(s.ID.Address[:4])), port)
	}
	return netip.AddrPortFrom(netip.AddrFrom16(s.ID.Address), port)
}

func listFamily(list *os.File, family uint8) ([]listedSocket, error) {
	request := listRequest{Family: family, Protocol: unix.IPPROTO_TCP, States: 1 << unix.BPF_TCP_LISTEN}
	request.Header = unix.NlMsghdr{Len: uint32(binary.Size(request)), Type: unix.SOCK_DIAG_BY_FAMILY, Flags: unix.NLM_F_REQUEST | unix.NLM_F_DUMP}
	if err := binary.Write(list, binary.NativeEndian, request); err != nil {
		return nil, err
	}
	var sockets []listedSocket
	// The kernel fills no more than a page or so, unless it has seen a larger buffer.
	buffer := make([]byte, 8<<10)
	for {
		length, err := list.Read(buffer)
		if err != nil {
			return nil, err
		}
		messages, err := syscall.ParseNetlinkMessage(buffer[:length])
		if err != nil {
			return nil, err
		}
		for _, message := range messages {
			switch message.Header.Type {
			case unix.NLMSG_DONE:
				return sockets, nil
			case unix.NLMSG_ERROR:
				return nil, errors.New("this kernel does not list sockets")
			}
			var socket listedSocket
			if _, err := binary.Decode(message.Data, binary.NativeEndian, &socket); err != nil {
				return nil, err
			}
			sockets = append(sockets, socket)
		}
	}
}
