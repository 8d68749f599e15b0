JVMLAG(1)

# NAME

jvmlag - show why a running JVM is lagging

# SYNOPSIS

*jvmlag* [_command_] [_source_] [_option_...]

# DESCRIPTION

*jvmlag* attaches BPF probes to a running JVM, with no agent, flag or restart, and shows its pauses,
collections, card scans and compile queues. Attaching takes root; reading a recording does not.

A _source_ is a pid, a name that matches one JVM's main class or jar, a recording (*-* is stdin), or
*--* followed by a command to start.

# COMMANDS

*top* [_source_]
	The live screen, and the default. *?* explains each figure.

*stat* _source_
	One line for each interval.

*events* _source_
	One line for each pause or other event.

*record* _source_ *-o* _file_
	Write a recording.

*report* _source_
	One summary, with findings first, as text, JSON, HTML or a trace.

*compare* _before_ _after_
	Two recordings: the flags that differ, and what got better or worse.

*threads* _source_
	What each Java thread is doing, without pausing the JVM.

*wait --warm* _source_
	Return once the JIT has settled.

*serve* [_source_...]
	Prometheus metrics, for the JVMs named or, with *--all*, for every one.

*list*
	The JVMs on this host.

*doctor* [_source_]
	What can be measured, and why the rest cannot.

# OPTIONS

@OPTIONS@

# EXIT STATUS

0 done, 1 failed, 2 wrong usage, 3 *wait* timed out. With a command to start, that command's own.

# EXAMPLES

```
sudo jvmlag 4242
sudo jvmlag record 4242 -o incident.jlag -d 10m
jvmlag report incident.jlag -o incident.html
```

# SEE ALSO

The manual, in _share/doc/jvmlag_ under the installation's prefix.
