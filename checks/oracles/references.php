<?php
// Every method that implements or overrides another, as PHP's reflection sees the classes below `src`. Usage: php references.php
$root = getcwd() . "/";
$files = [];
foreach (new RecursiveIteratorIterator(new RecursiveDirectoryIterator($root . "src")) as $file) {
    $text = $file->getExtension() === "php" ? file_get_contents($file) : "";
    if (preg_match('/^namespace (.+);/m', $text, $space) && preg_match('/^(\w+ )*(class|interface|trait) (\w+)/m', $text, $type)) {
        $files["$space[1]\\$type[3]"] = (string) $file;
    }
}
spl_autoload_register(function (string $name) use ($files) {
    isset($files[$name]) ? require_once $files[$name] : throw new Exception("$name is a dependency's");
});

foreach (array_keys($files) as $name) {
    try {
        $class = new ReflectionClass($name);
    } catch (Throwable) {
        continue;
    }
    $ancestors = array_values($class->getInterfaces());
    for ($parent = $class->getParentClass(); $parent; $parent = $parent->getParentClass()) {
        $ancestors[] = $parent;
    }
    foreach ($class->getMethods() as $method) {
        if ($method->getFileName() !== $class->getFileName() || $method->isConstructor()) {
            continue;
        }
        $place = substr($method->getFileName(), strlen($root)) . "\t{$method->getStartLine()}\t$method->name";
        echo "code\t$place\t$name::$method->name\n";
        foreach ($ancestors as $ancestor) {
            if ($ancestor->hasMethod($method->name) && !$ancestor->getMethod($method->name)->isPrivate()) {
                echo "implementation\t$place\t{$ancestor->getMethod($method->name)->class}::$method->name\n";
            }
        }
    }
}
