# Every method that overrides another, as Ruby sees it once the files below `lib` are loaded. Usage: ruby references.rb
root = "#{Dir.pwd}/"
$LOAD_PATH.unshift(*Dir["{,*/}lib"].map { |folder| root + folder })
Dir["{,*/}lib/**/*.rb"].sort_by(&:length).each do |file|
  require root + file
rescue ScriptError, StandardError
  next
end

place = lambda do |owner, name|
  method = owner.instance_method(name)
  path, line = method.source_location
  # A method that a macro or an alias made has no `def` of its name.
  is_written = path&.start_with?(root) && File.readlines(path)[line - 1]&.match?(/\bdef #{Regexp.escape(name)}/)
  [path.delete_prefix(root), line] if method.owner == owner && is_written
end
own_names = ->(owner) { owner.instance_methods(false) + owner.private_instance_methods(false) }

ObjectSpace.each_object(Module).reject(&:singleton_class?).each do |owner|
  own_names.call(owner).grep(/\A\w+[?!]?\z/).each do |name|
    own = place.call(owner, name) or next
    puts ["code", *own, name, own.join(":")].join("\t")
    owner.ancestors.drop_while { |each| each != owner }.drop(1).each do |ancestor|
      base = own_names.call(ancestor).include?(name) && place.call(ancestor, name)
      puts ["implementation", *own, name, base.join(":")].join("\t") if base
    end
  end
end
