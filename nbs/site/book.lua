-- The notebooks hold plain Markdown, which JupyterLab and GitHub can show. This dresses it for the site.
if not quarto.doc.is_format("html") then
  return {}
end

-- A heading takes the anchor that JupyterLab gives it, so that one link serves both.
local anchors = {}
function Header(header)
  local anchor = pandoc.utils.stringify(header):gsub(" ", "-"):gsub("’", "'")
  if anchor:match("^[%w_.,:?'-]+$") and not anchors[anchor] then
    anchors[anchor] = true
    header.identifier = anchor
  end
  return header
end

-- Chromium leaves no space after a function's name: "log p" would read "logp".
local function space_after_functions(tex)
  for _, name in ipairs({ "exp", "log", "ln", "tanh", "cos" }) do
    tex = tex:gsub("(\\" .. name .. ")%f[^%a]%s*([%a\\])", "%1\\,%2")
  end
  return tex
end

-- MathML has no equation numbers, so a \tag becomes text beside the formula.
function Math(formula)
  formula.text = space_after_functions(formula.text)
  if formula.mathtype == "InlineMath" then
    return formula
  end
  local tag = "\\tag(%b{})"
  local number = formula.text:match(tag)
  formula.text = formula.text:gsub(tag, "")
  local parts = pandoc.List({ pandoc.Span(formula, { class = "formula" }) })
  if number then
    parts:insert(pandoc.Span("(" .. number:sub(2, -2) .. ")", { class = "equation-number" }))
  end
  return pandoc.Span(parts, { class = "equation" })
end

-- A quotation that opens in bold, as "**Departure from the paper.**" does, is a callout with that title.
function BlockQuote(quote)
  local first = quote.content[1]
  if first.t ~= "Para" or first.content[1].t ~= "Strong" then
    return quote
  end
  local title = first.content:remove(1).content
  return quarto.Callout({ type = "note", appearance = "simple", title = title, content = quote.content })
end

-- A picture's text is its alt text, and not a caption too.
function Figure(figure)
  local image = figure.content[1].content[1]
  image.attributes["fig-alt"] = pandoc.utils.stringify(figure.caption.long)
  image.caption = {}
  image.classes:insert("picture")
  return pandoc.Para(image)
end

-- The line of Previous, Contents and Next that ends a chapter.
function Para(para)
  local text = pandoc.utils.stringify(para)
  if text:match("^Previous: .* · Contents") or text:match("^Contents · Next: ") or text:match("^Next: ") then
    return pandoc.Div(para, { class = "foot" })
  end
end

function Div(div)
  -- The site has nowhere to type an answer.
  if (div.attributes.tags or ""):find('"answer"') then
    return {}
  end
  -- Headings that a cell writes, as the API page's does, join the page's contents only outside the cell.
  if div.classes:includes("cell") and div.content:find_if(function(block) return block.t == "Header" end) then
    return div.content
  end
end

function Meta()
  quarto.doc.add_html_dependency({ name = "lefa", version = "1", scripts = { "fit.js", "navigate.js", "search.js" } })
end
