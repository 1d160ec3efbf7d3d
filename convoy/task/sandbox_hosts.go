package task

import (
	"cmp"
	"net"
	"net/netip"
	"net/url"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// ForHost is the purpose of a host that a project opens to its sandbox.
const ForHost Purpose = "host"

// MaxHosts is how many hosts a project may list.
const MaxHosts = 200

// OpConnect is what a program in a sandbox asks for when it needs a host that is not listed.
const OpConnect Operation = "connect"

// hostPermission is the Permission of a request that the sandbox makes for a program inside it.
const hostPermission = "sandbox network"

// HostRequest asks leave for a sandbox to connect to a host.
func HostRequest(host string) Request {
	return Request{Operation: OpConnect, Permission: hostPermission, Target: host}
}

// Host returns the host of a [HostRequest], or "" for any other request.
func (r Request) Host() string {
	if r != HostRequest(r.Target) {
		return ""
	}
	return r.Target
}

var hostName = regexp.MustCompile(`^(\*\.)?[a-z0-9_][a-z0-9_-]*(\.[a-z0-9_-]+)*$`)

// usualPorts are those that an address with one of these schemes need not give.
var usualPorts = map[string]string{"http": "80", "ws": "80", "https": "443", "wss": "443"}

// CleanHost tidies a host for the sandbox: a name, *.name or an IP address, with or
// without a port. A pasted address stands for its host.
func CleanHost(typed string) (string, error) {
	text := strings.ToLower(strings.Trim(typed, "\ufeff \t\r\n\"'<>"))
	if ip, _ := netip.ParseAddr(text); ip.Is6() {
		text = "[" + text + "]"
	}
	if !strings.Contains(text, "://") {
		text = "//" + text
	}
	address, err := url.Parse(text)
	if err != nil {
		return "", notAHost(typed)
	}
	name := strings.TrimSuffix(address.Hostname(), ".")
	port := address.Port()
	ip, notIP := netip.ParseAddr(name)
	number, _ := strconv.Atoi(port)
	local := name == "localhost" || ip.IsLoopback() || ip.IsUnspecified()
	switch {
	case notIP != nil && (len(name) > 253 || !hostName.MatchString(name)), ip.Zone() != "":
		return "", notAHost(typed)
	case ip.Is6() && !strings.HasPrefix(address.Host, "["):
		return "", notAHost(typed)
	case port != "" && (number < 1 || number > 65535):
		return "", Refuse(CodeInvalid, "The port of %s must be from 1 to 65535.", name)
	case strings.HasPrefix(name, "*.") && strings.Count(name, ".") == 1:
		return "", Refuse(CodeInvalid, "%s would open every site under that ending; give a domain, such as *.example.com.", name)
	}
	if port != "" {
		port = strconv.Itoa(number)
	}
	if ip.IsUnspecified() {
		// Servers print this address, and it stands for this computer.
		name = "localhost"
	}
	if local {
		port = cmp.Or(port, usualPorts[address.Scheme])
	} else if port == usualPorts[address.Scheme] {
		port = ""
	}
	switch {
	case port != "":
		return net.JoinHostPort(name, port), nil
	case local:
		return "", Refuse(CodeInvalid, "A service on this computer needs its port, such as localhost:5432.")
	case ip.Is6():
		return "[" + name + "]", nil
	}
	return name, nil
}

func notAHost(typed string) error {
	// A pasted address may have a password before its host.
	if at := strings.LastIndex(typed, "@"); at >= 0 {
		typed = "…" + typed[at:]
	}
	return Refuse(CodeInvalid, "%q is not a host; give one at a time, in ASCII, such as api.example.com, *.example.com or localhost:5432.", OneLine(typed, 80))
}

func cleanSandboxHosts(typed []string) ([]string, error) {
	var hosts []string
	for _, row := range typed {
		if unquoted(row) == "" {
			continue
		}
		host, err := CleanHost(row)
		if err != nil {
			return nil, err
		}
		if !slices.Contains(hosts, host) {
			hosts = append(hosts, host)
		}
		if len(hosts) > MaxHosts {
			return nil, Refuse(CodeInvalid, "A project can list at most %d hosts; let *.example.com stand for several.", MaxHosts)
		}
	}
	return hosts, nil
}

// GrantedHosts returns the hosts that the user has allowed for the whole task.
func (t *Task) GrantedHosts() (hosts []string) {
	for _, grant := range t.Grants {
		if host := grant.Host(); host != "" && grant.Attempt == 0 {
			hosts = append(hosts, host)
		}
	}
	return hosts
}
