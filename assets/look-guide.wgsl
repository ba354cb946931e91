// A look turns the scene's noise into colour. Save this file, and the window shows the change.
//
//   look(position)       is called for each pixel, and returns linear light from 0 to 1.
//   position             is in canvas heights from the top left.
//   field(0u)            is the scene's first [[field]] here, from about -1 to 1.
//   slope(0u)            is its gradient, for lighting.
//   palette(t)           is the palette's colour at t, from 0 to 1.
//   phase(8.0)           rises from 0 to 1 every eight seconds.
//   film(light, position) adds a vignette, and bends bright light into range.
//
// Each "@param" comment makes a slider, and a value called params.NAME.
// The manual's page on looks has the rest.

