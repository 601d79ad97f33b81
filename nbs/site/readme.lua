-- README.md stands one folder above nbs/, so its links to notebooks need that prefix.
-- GitHub writes the anchors of its headings in lower case.
function Link(link)
  if quarto.doc.is_format("gfm") and link.target:match("^[%w_/]+%.ipynb") then
    link.target = "nbs/" .. link.target:gsub("#.*", "")
  elseif quarto.doc.is_format("gfm") and link.target:match("^#") then
    link.target = link.target:lower()
  end
  return link
end

function Image(image)
  if quarto.doc.is_format("gfm") then
    image.src = "nbs/" .. image.src
  end
  return image
end
