// Command army shows two armies that the GPU steers and animates. Drag to orbit, and pass -count for more soldiers.
//
//   - Build the points and their solver: army.lua, which [lua.Load] reads.
//   - Steer by the neighbour grid, and set each soldier's clip and clipTime: march.computeShader.
//   - Give each army its own mesh: the column variant in deploy.computeShader, and [components.Domain].Variants.
package main
