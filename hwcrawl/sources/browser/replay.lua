-- Replays one tab in Splash. Returns the page, or else what must be fetched first.
local function is_font(url)
  return url:find("%.[ot]tf") or url:find("%.woff") or url:find("%.eot")
end

function main(splash, args)
  local assets, navigations = {}, {}
  splash.images_enabled = false
  splash.media_source_enabled = false
  splash.html5_media_enabled = false
  splash.request_body_enabled = true

  splash:on_request(function(request)
    local url = request.url
    if url:find("^data:") then return end
    if args.assets[url] then return request:set_url(args.assets[url]) end
    local accept = request.headers["Accept"] or ""
    if accept:find("^text/html") then
      local body = request.info.postData
      table.insert(navigations, {url = url, method = request.method, body = body and body.text})
    elseif accept:find("^text/css") or (accept == "*/*" and not is_font(url)) then
      assets[url] = true
    end
    request:abort()
  end)

  local function settle()
    for _ = 1, args.patience / 0.03 do
      splash:wait(0.03)
      if next(assets) then return {assets = assets} end
      for _, navigation in ipairs(navigations) do
        if not splash:jsfunc("hwcrawlIsFrame")(navigation.url) then
          navigation.cookie = splash:evaljs("hwcrawlCookie()")
          return {navigation = navigation}
        end
      end
      local calls = splash:evaljs("JSON.stringify(hwcrawlCalls)")
      if calls ~= "{}" then return {calls = calls} end
      if splash:evaljs("hwcrawl.isSettled()") then return nil end
    end
  end

  assert(splash:autoload("var hwcrawlReplies = " .. args.replies .. ";" .. args.scripts))
  splash:set_content{data = args.html, mime_type = "text/html; charset=utf-8", baseurl = args.url}
  local wanted = settle()
  for _, action in ipairs(args.actions) do
    if wanted then break end
    assert(splash:runjs("hwcrawlStep++;" .. action))
    wanted = settle()
  end
  return wanted or {page = splash:evaljs("hwcrawl.snapshot()")}
end
