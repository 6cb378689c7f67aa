package gputest

import (
	"bufio"
	"fmt"
	"os"
	"os/exec"
	"runtime"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"github.com/sinew/sinew/internal/testutil/testenv"
)

// The size of the screen that UsePrivateDisplay provides.
const (
	ScreenWidth  = 1024
	ScreenHeight = 768
)

// UsePrivateDisplay points DISPLAY at an X server and window manager of this process's own, so that a test never opens windows
// on, or types into, the user's desktop. They end with the process.
func UsePrivateDisplay(tb testing.TB) {
	tb.Helper()
	for _, program := range []string{"Xvfb", "openbox", "xdotool"} {
		if _, err := exec.LookPath(program); err != nil {
			testenv.SkipOrFail(tb, "window tests need %s: %v", program, err)
		}
	}
	display, err := startDisplay()
	if err != nil {
		tb.Fatal(err)
	}
	tb.Setenv("DISPLAY", display)
}

var startDisplay = sync.OnceValues(func() (string, error) {
	server := exec.Command("Xvfb", "-displayfd", "1", "-nolisten", "tcp", "-noreset", "-screen", "0", fmt.Sprintf("%dx%dx24", ScreenWidth, ScreenHeight))
	number, err := readFirstLine(server)
	if err != nil {
		return "", err
	}
	display := ":" + number
	manager := exec.Command("openbox", "--sm-disable", "--startup", "echo ready")
	manager.Env = append(os.Environ(), "DISPLAY="+display)
	_, err = readFirstLine(manager)
	return display, err
})

// StartDaemon starts a program that runs until this process ends.
func StartDaemon(cmd *exec.Cmd) error {
	cmd.SysProcAttr = &syscall.SysProcAttr{Pdeathsig: syscall.SIGTERM}
	started := make(chan error)
	go func() {
		runtime.LockOSThread() // The signal is sent when this thread ends, so it must last as long as the program.
		started <- cmd.Start()
		_ = cmd.Wait() // If it fails, so does the test that uses it.
	}()
	return <-started
}

// readFirstLine starts a daemon, and waits for it to print a line.
func readFirstLine(cmd *exec.Cmd) (string, error) {
	read, write, err := os.Pipe()
	if err != nil {
		return "", err
	}
	defer read.Close()
	cmd.Stdout = write
	err = StartDaemon(cmd)
	write.Close()
	if err != nil {
		return "", err
	}
	if err := read.SetReadDeadline(time.Now().Add(time.Minute)); err != nil {
		return "", err
	}
	line, err := bufio.NewReader(read).ReadString('\n')
	if err != nil {
		return "", fmt.Errorf("%s did not start: %w", cmd.Path, err)
	}
	return strings.TrimSpace(line), nil
}
