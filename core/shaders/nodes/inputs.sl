/* What a graph knows of the point that it shades. */
#pragma once

vector node_position() { return vector transform("world", P); }
