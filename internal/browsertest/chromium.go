package browsertest

import (
	"context"
	"os"

	"github.com/chromedp/chromedp"
)

// StartChromium starts the browser that SINEW_CHROMIUM names, or else one on PATH, and returns the context of its first
// tab. It draws on SwiftShader, unless SINEW_CHROMIUM_GPU is set. Call stop to end it.
func StartChromium(ctx context.Context) (tab context.Context, stop func(), err error) {
	options := append(chromedp.DefaultExecAllocatorOptions[:],
		chromedp.Flag("disable-component-update", true), chromedp.Flag("disable-quic", true),
		chromedp.Flag("host-resolver-rules", "MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"),
		chromedp.Flag("no-sandbox", os.Geteuid() == 0),
		chromedp.Flag("enable-unsafe-webgpu", true), chromedp.Flag("enable-features", "Vulkan"),
		// Compiling a batch of pipelines on a busy CPU can take longer than the watchdog allows.
		chromedp.Flag("disable-gpu-watchdog", true),
	)
	if os.Getenv("SINEW_CHROMIUM_GPU") == "" {
		// Without both, using a canvas loses the device.
		options = append(options, chromedp.Flag("use-vulkan", "swiftshader"), chromedp.Flag("use-angle", "swiftshader"))
	} else {
		options = append(options, chromedp.Flag("use-angle", "vulkan"), chromedp.Flag("disable-vulkan-surface", true))
	}
	if path := os.Getenv("SINEW_CHROMIUM"); path != "" {
		options = append(options, chromedp.ExecPath(path))
	}
	allocator, stopAllocator := chromedp.NewExecAllocator(ctx, options...)
	tab, closeTab := chromedp.NewContext(allocator)
	stop = func() {
		closeTab()
		stopAllocator()
	}
	if err := chromedp.Do(tab); err != nil {
		stop()
		return nil, nil, err
	}
	return tab, stop, nil
}
