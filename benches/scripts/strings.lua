-- Prints numbers, joins and slices strings, and scans their characters.
local byte, sub = string.byte, string.sub

---@type fun(text: string): integer
local function count_sevens(text)
  local found = 0
  for i = 1, #text do
    if byte(text, i) == 55 then found = found + 1 end
  end
  return found
end

local sum = 0
for i = 1, 80000 do
  local text = "roll " .. i .. "d" .. i * 7
  sum = sum + count_sevens(sub(text, 6, #text))
end
return sum
