#define EACH_SHAPE(action)                                                                       \
	action(shape_load) action(shape_add_to_argument) action(shape_compare) action(shape_lea) \
		action(shape_vector) action(shape_red_zone) action(shape_conditional)            \
			action(shape_conditional_tail) action(shape_short_tail)                  \
				action(shape_pointer_tail) action(shape_call)                    \
					action(shape_pointer_call) action(shape_landing)         \
						action(shape_loop) action(shape_second_loop)     \
							action(shape_tiny) action(shape_packed)  \
								action(shape_five_bytes)         \
									action(shape_last)
