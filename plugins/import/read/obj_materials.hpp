/* The materials of an OBJ file's libraries. */
#pragma once

#include <map>

#include "read/obj_text.h"
#include "read/shell.hpp"

namespace obj
{

/* Has each material that a run names. One that no library has is grey, or white to show vertex colours. */
std::map<std::string, const ImportMaterial *> read_materials(ImportModel *model, const ImportObjText &text,
                                                             bool has_colors);

} // namespace obj
