// Package gputest gives tests a GPU.
//
//   - Open a device that closes with the test: [Device], [OpenDevice].
//   - Find pixels in an image: [FindPixelBounds].
//   - Open windows on a private display: [UsePrivateDisplay].
//   - Run a program and send it input: [RunProgram], [WindowDriver.SendInput], [WindowDriver.WaitForImage].
//   - Make the driver fail: [FaultyDriver], [Driver.LoseDevice], [SetDriverManifests].
package gputest
