-- Calls with three arguments, and tail calls.
---@type fun(x: integer, y: integer, z: integer): integer
local function tak(x, y, z)
  if y < x then
    return tak(tak(x - 1, y, z), tak(y - 1, z, x), tak(z - 1, x, y))
  end
  return z
end

return tak(24, 16, 8)
