package proxy

import (
	"net"
	"net/netip"
	"slices"
	"strings"
)

// Host returns the name under which an address is listed and asked about. It
// has no port if that is the web's usual 80 or 443, except on this computer.
func Host(address string) string {
	name, port, err := net.SplitHostPort(address)
	if err != nil {
		name = strings.Trim(address, "[]")
	}
	name = strings.TrimSuffix(strings.ToLower(name), ".")
	if isLoopback(name) {
		name = "localhost"
	}
	usual := (port == "80" || port == "443") && name != "localhost"
	if port == "" || usual {
		return name
	}
	return net.JoinHostPort(name, port)
}

// Lists reports whether a list allows an address. An entry is a host, perhaps
// with a port. One such as *.example.com stands for all the names below it.
func Lists(hosts []string, address string) bool {
	wanted := Host(address)
	return slices.ContainsFunc(hosts, func(entry string) bool {
		domain, wild := strings.CutPrefix(Host(entry), "*.")
		if wild {
			return strings.HasSuffix(wanted, "."+domain)
		}
		return wanted == domain
	})
}

// LocalPort returns the port of an address on this computer, and "" for any other address.
func LocalPort(address string) string {
	name, port, _ := net.SplitHostPort(Host(address))
	if name != "localhost" {
		return ""
	}
	return port
}

func isLoopback(name string) bool {
	ip, _ := netip.ParseAddr(name)
	ip = ip.Unmap()
	// Servers print 0.0.0.0 as their address, and clients then use it.
	return name == "localhost" || ip == netip.IPv6Loopback() || ip == netip.AddrFrom4([4]byte{127, 0, 0, 1}) || ip.IsUnspecified()
}

// isWellFormed keeps anything but a name or an address out of questions and lists.
func isWellFormed(address string) bool {
	const longestName = 253
	name, port, err := net.SplitHostPort(address)
	if err != nil || name == "" || len(name) > longestName {
		return false
	}
	if _, err := netip.ParseAddrPort("0.0.0.0:" + port); err != nil {
		return false
	}
	if ip, err := netip.ParseAddr(name); err == nil {
		return ip.Zone() == ""
	}
	return strings.Trim(strings.ToLower(name), "abcdefghijklmnopqrstuvwxyz0123456789._-") == ""
}
